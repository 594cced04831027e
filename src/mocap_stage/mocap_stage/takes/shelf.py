"""A folder of takes, by name."""

import contextlib
import os
import time
import unicodedata
from pathlib import Path
from typing import NamedTuple

from mocap_core.errors import MocapError, unknown
from mocap_core.names import unique
from mocap_core.takes import Take, is_take
from mocap_core.takes.metadata import About, read_about

MAX_NAME_BYTES = 160
_RESERVED = '/\\:*?"<>|'
"""Also those of Windows, since takes are downloaded."""


class Stored(NamedTuple):
    path: Path
    about: About
    size: int


class Shelf:
    """Names come from the control room, so none may lead out of the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._known: dict[tuple[Path, int], Stored | None] = {}

    def place_for(self, name: str) -> Path:
        """Where a new take goes. With no name, it is named by the time."""
        path = self._path(name.strip() or self.unused(time.strftime("%Y-%m-%d_%H-%M-%S")))
        if os.path.lexists(path):
            raise MocapError(f"there is already a take named {path.name!r}")
        return path

    def unused(self, name: str) -> str:
        return unique(name, {path.name for path in self._entries()})

    def find(self, name: str) -> Path:
        if not is_take(path := self._path(name)):
            names = [stored.path.name for stored in self.takes()]
            raise MocapError(unknown("take", name, names[:20]) if names else "there are no takes")
        return path

    def rename(self, name: str, new_name: str) -> Path:
        old, new = self.find(name), self.place_for(self._path(new_name).name)
        try:
            return old.rename(new)
        except OSError as error:
            raise MocapError(f"cannot rename {name!r}: {error.strerror}") from None

    def takes(self) -> list[Stored]:
        """Newest first. Only those that have changed are read again."""
        known = {}
        for path in self._entries():
            with contextlib.suppress(OSError):
                key = path, path.stat().st_mtime_ns
                known[key] = self._known[key] if key in self._known else _look_at(path)
        self._known = known
        return sorted(filter(None, known.values()), key=lambda each: -each.about.start_ns)

    def _entries(self) -> list[Path]:
        try:
            return [path for path in self.folder.iterdir() if _is_name(path.name)]
        except OSError:
            return []

    def _path(self, name: str) -> Path:
        if not _is_name(name := name.strip()):
            raise MocapError(
                f"{name[:40]!r} cannot be a take's name: use 1 to {MAX_NAME_BYTES} bytes, with "
                f"no dot at the start and none of {' '.join(_RESERVED)}"
            )
        return self.folder / name


def _is_name(name: str) -> bool:
    return (
        not any(char in _RESERVED or unicodedata.category(char) in ("Cc", "Cs") for char in name)
        and 0 < len(name.encode()) <= MAX_NAME_BYTES
        and not name.startswith(".")
    )


def _look_at(path: Path) -> Stored | None:
    if not (path.is_dir() and is_take(path)):
        return None
    about = About()
    # One that cannot be opened is listed all the same; replaying it says why.
    with contextlib.suppress(MocapError):
        about = read_about(path)
        if not about.start_ns:
            with Take(path) as take:
                about = About(take.start_ns, take.end_ns - take.start_ns)
    return Stored(path, about, sum(file.stat().st_size for file in path.iterdir()))
