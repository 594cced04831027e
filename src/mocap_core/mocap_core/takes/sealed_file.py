"""An MCAP file that is whole after every write, and not only once it is closed."""

import contextlib
import os
from pathlib import Path

from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC


def _shortest_ending() -> bytes:
    records = RecordBuilder()
    DataEnd(data_section_crc=0).write(records)
    Footer(summary_start=0, summary_offset_start=0, summary_crc=0).write(records)
    return bytes(records.end() + MCAP0_MAGIC)


_SEAL = _shortest_ending()


class SealedFile:
    """The stream for an MCAP writer. Each `flush` ends the file with a footer that has no index,
    and the next one writes over that footer. So a killed writer leaves a file that any tool reads.
    """

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._waiting = bytearray()
        self._stored = 0

    def write(self, data: bytes) -> None:
        self._waiting += data

    def tell(self) -> int:
        return self._stored + len(self._waiting)

    def flush(self, ending: bytes = _SEAL) -> None:
        """After an `OSError` the file is as the last `flush` left it."""
        if not self._waiting:
            return
        try:
            self._put(self._waiting + ending)
        except OSError:
            # The old footer's room is still ours, even on a full disk.
            with contextlib.suppress(OSError):
                self._file.truncate(self._stored + len(_SEAL))
                self._put(_SEAL)
            raise
        self._stored = self.tell()
        self._waiting.clear()

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _put(self, data: bytes | bytearray) -> None:
        self._file.seek(self._stored)
        rest = memoryview(data)
        while rest:
            rest = rest[self._file.write(rest) :]
