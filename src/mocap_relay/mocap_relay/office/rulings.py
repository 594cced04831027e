"""Operators' decisions about clients, which outlast a connection and a restart of the relay."""

import json
from collections.abc import Mapping
from pathlib import Path

from mocap_core import text_files
from mocap_core.errors import MocapError
from mocap_relay.tokens import Role

VERSION = 1
MAX_RULINGS = 4096
REMOVED = "removed"

Rulings = Mapping[str, tuple[str, str]]
"""For a client's or a named invitation's key: its role or `REMOVED`, and its name."""


def find(rulings: Rulings, client: str, invitation: str) -> tuple[str, str] | None:
    """A client's own ruling goes before its invitation's, unless that was withdrawn."""
    shared = rulings.get(invitation)
    return shared if shared and shared[0] == REMOVED else rulings.get(client, shared)


def amended(rulings: Rulings, changes: Rulings) -> Rulings:
    """Beyond `MAX_RULINGS`, the oldest lapse."""
    kept = [item for item in rulings.items() if item[0] not in changes]
    return dict([*kept, *changes.items()][-MAX_RULINGS:])


def checked(rulings: Mapping[str, list[str]]) -> Rulings:
    """From JSON."""
    return {
        key: (role if role == REMOVED else Role(role).value, str(name))
        for key, (role, name) in rulings.items()
    }


def load(path: Path) -> Rulings:
    if not path.exists():
        return {}
    try:
        saved = json.loads(text_files.read_text(path))
        if saved["version"] != VERSION:
            raise MocapError(f"{path} has version {saved['version']!r}; this reads {VERSION}")
        return checked(saved["rulings"])
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise MocapError(f"{path} does not hold saved roles; delete it to start afresh") from None


def save(rulings: Rulings, path: Path) -> None:
    with text_files.replacing(path) as file:
        file.write(json.dumps({"version": VERSION, "rulings": rulings}).encode())
