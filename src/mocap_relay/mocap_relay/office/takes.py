"""Takes as zip files."""

import io
import secrets
import zipfile
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mocap_core.errors import MocapError
from mocap_relay import clock
from mocap_relay.office.requests import Fields

TICKET_S = 60.0
BLOCK_BYTES = 1 << 18
_BAGS = (".mcap", ".db3")


class Takes:
    """Those of the `recording` fact. A ticket opens one of them, so no URL need hold a token."""

    def __init__(self, world: str, recording: Callable[[], Fields | None]) -> None:
        self._world, self._recording = world, recording
        self._tickets: dict[str, tuple[str, float]] = {}

    async def download(self, name: str) -> Fields:
        self.folder(name)
        now, ticket = clock.now(), secrets.token_urlsafe(16)
        self._tickets = {key: each for key, each in self._tickets.items() if each[1] > now}
        self._tickets[ticket] = name, now + TICKET_S
        link = f"takes/{quote(self._world)}/{quote(name, safe='')}.zip?ticket={ticket}"
        return {"message": "the link is good for a minute", "link": link}

    def honours(self, ticket: str, name: str) -> bool:
        take, expires = self._tickets.get(ticket, ("", 0.0))
        return take == name and clock.now() < expires

    def folder(self, name: str) -> Path:
        recording = self._recording() or {"take": "", "takes": []}
        if name and name == recording["take"]:
            raise MocapError(f"the take {name!r} is still being recorded")
        for take in recording["takes"]:
            if take["name"] == name:
                return Path(take["path"])
        raise MocapError(f"the recorder lists no take {name[:64]!r}")


def files_of(folder: Path) -> list[Path]:
    """Without links, which could lead out of the take."""
    try:
        files = sorted(
            file for file in folder.iterdir() if file.is_file() and not file.is_symlink()
        )
    except OSError as error:
        raise MocapError(f"the relay's machine cannot read this take: {error.strerror}") from None
    if not any(file.suffix in _BAGS for file in files):
        raise MocapError("this take's folder holds no bag")
    return [file for file in files if not file.name.startswith(".")]


class _Spout(io.RawIOBase):
    """It cannot seek, so `zipfile` writes each size after its file."""

    def __init__(self) -> None:
        self._blocks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._blocks.append(bytes(data))
        return len(data)

    def drain(self) -> bytes:
        blocks, self._blocks = self._blocks, []
        return b"".join(blocks)


def zipped(name: str, files: list[Path]) -> Generator[bytes, None, None]:
    """Not compressed: that would take a core from the show."""
    spout = _Spout()
    with zipfile.ZipFile(spout, "w") as archive:
        for path in files:
            entry = zipfile.ZipInfo.from_file(path, f"{name}/{path.name}", strict_timestamps=False)
            with path.open("rb") as file, archive.open(entry, "w") as packed:
                while block := file.read(BLOCK_BYTES):
                    packed.write(block)
                    yield spout.drain()
    yield spout.drain()
