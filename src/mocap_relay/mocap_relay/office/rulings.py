"""Operators' decisions about clients, which outlast a connection and a restart of the relay."""

from collections.abc import Mapping

from mocap_relay.tokens import Role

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
