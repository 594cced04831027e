"""Operators' decisions as files, so that they outlast a restart of the relay."""

import asyncio
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from mocap_core import text_files
from mocap_core.errors import MocapError

T = TypeVar("T")
VERSION = 1


class Saved:
    """One JSON value under `key`. Without a `path` nothing is kept."""

    def __init__(self, path: Path | None, key: str) -> None:
        self._path, self._key = path, key
        self._saving = asyncio.Lock()

    def load(self, check: Callable[[Any], T], default: T) -> T:
        path = self._path
        if not (path and path.exists()):
            return default
        try:
            saved = json.loads(text_files.read_text(path))
            if saved["version"] != VERSION:
                raise MocapError(f"{path} has version {saved['version']!r}; this reads {VERSION}")
            return check(saved[self._key])
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise MocapError(
                f"{path} does not hold saved {self._key}; delete it to start afresh"
            ) from None

    async def save(self, value: object, done: str) -> str:
        """What to tell the operator: `done`, and any trouble."""
        try:
            if self._path:
                async with self._saving:
                    await asyncio.to_thread(self._write, self._path, value)
        except MocapError as error:
            return f"{done}; a restart would undo it ({error})"
        return done

    def _write(self, path: Path, value: object) -> None:
        with text_files.replacing(path) as file:
            file.write(json.dumps({"version": VERSION, self._key: value}).encode())
