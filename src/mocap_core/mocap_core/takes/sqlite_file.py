"""Reads one file of rosbag2's older storage, SQLite."""

import contextlib
import sqlite3
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_core.takes.metadata import Entry

MAGIC = b"SQLite format 3\0"


class SqliteFile:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._name, self._warn = path.name, warn
        self.metadata = ""
        try:
            address = f"{path.absolute().as_uri()}?mode=ro"
            self._base = sqlite3.connect(address, uri=True, check_same_thread=False)
            self._topics = self._base.execute(
                "SELECT id, name, type FROM topics WHERE serialization_format = 'cdr'"
                " AND EXISTS (SELECT 1 FROM messages WHERE topic_id = topics.id)"
            ).fetchall()
            self.start_ns, self.end_ns = (
                int(self._base.execute(f"SELECT {end}(timestamp) FROM messages").fetchone()[0] or 0)
                for end in ("MIN", "MAX")
            )
        except (sqlite3.Error, ValueError) as error:
            raise MocapError(f"{path}: not a readable rosbag2 database ({error})") from None
        self.types: dict[str, str] = {name: type for _, name, type in self._topics}

    def read(self, topics: Collection[str], from_ns: int) -> Iterator[Entry]:
        wanted = {id: name for id, name, _ in self._topics if name in topics}
        query = (
            "SELECT timestamp, topic_id, data FROM messages WHERE timestamp >= ?"
            f" AND topic_id IN ({','.join('?' * len(wanted))}) ORDER BY timestamp, id"
        )
        try:
            for time_ns, id, data in self._base.execute(query, (from_ns, *wanted)):
                yield Entry(time_ns, wanted[id], data)
        except sqlite3.Error as error:
            self._warn(f"{self._name} is damaged ({error}); it is read as far as it goes")

    def close(self) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._base.close()
