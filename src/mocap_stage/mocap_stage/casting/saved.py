"""The cast on disk, and how it meets the cast that a show file declares."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from mocap_core import settings, text_files
from mocap_core.errors import MocapError
from mocap_stage.settings import Role

VERSION = 1


def save(path: Path, roles: Mapping[str, Role], declared: Sequence[Role]) -> None:
    content = {
        "version": VERSION,
        "roles": {key: settings.as_parameters(role) for key, role in roles.items()},
        "declared": [settings.as_parameters(role) for role in declared],
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MocapError(f"cannot write {path}: {error.strerror}") from None
    with text_files.replacing(path) as file:
        file.write(json.dumps(content, indent=2, ensure_ascii=False).encode() + b"\n")


def load(path: Path, declared: Sequence[Role]) -> dict[str, Role]:
    """Roles by key. A saved role wins, unless its declaration has changed since it was saved."""
    saved, before = _read(path) if path.exists() else ({}, [])
    edited = [role for role in declared if role not in before]
    withdrawn = [role for role in before if role not in declared]
    replaced = {role.name for role in (*edited, *withdrawn)}
    names = {role.name.casefold() for role in edited}
    taken = {(role.source, role.id) for role in edited if role.id}
    roles = {
        key: role.without_performer() if (role.source, role.id) in taken else role
        for key, role in saved.items()
        if key not in replaced and role.name.casefold() not in names
    }
    return roles | {role.name: role for role in edited}


def _read(path: Path) -> tuple[dict[str, Role], list[Role]]:
    text = text_files.read_text(path)
    try:
        content = json.loads(text)
        if content["version"] > VERSION:
            raise MocapError(f"it is version {content['version']}, and this mocap reads {VERSION}")
        roles = {key: settings.load(Role, role) for key, role in content["roles"].items()}
        if len({role.name.casefold() for role in roles.values()}) < len(roles):
            raise MocapError("two roles have the same name")
        return roles, [settings.load(Role, role) for role in content["declared"]]
    except MocapError as error:
        cause = str(error)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        cause = "it is damaged"
    raise MocapError(f"cannot use the saved cast {path}: {cause}; delete it to start afresh")
