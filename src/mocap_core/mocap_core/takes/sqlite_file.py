"""Reads one file of rosbag2's older storage, SQLite."""

import contextlib
import sqlite3
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from mocap_core import limits
from mocap_core.errors import MocapError
from mocap_core.takes.metadata import Entry

MAGIC = b"SQLite format 3\0"


class SqliteFile:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._name, self._warn = path.name, warn
        self.metadata = ""
        # Else a database that was written with a log would get two new files beside it.
        mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
        try:
            address = f"{path.absolute().as_uri()}?{mode}"
            self._base = sqlite3.connect(address, uri=True, check_same_thread=False)
            # A view is a query, which need never end.
            if self._base.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
                raise ValueError("it has a view")
            # One pass over the messages: rosbag2 keeps no index of their topics.
            self._topics = self._base.execute(
                "SELECT id, CAST(name AS TEXT), CAST(type AS TEXT) FROM topics"
                " WHERE serialization_format = 'cdr' AND name NOT NULL"
                " AND id IN (SELECT topic_id FROM messages)"
            ).fetchall()
            self.start_ns, self.end_ns = (
                int(self._base.execute(f"SELECT {end}(timestamp) FROM messages").fetchone()[0] or 0)
                for end in ("MIN", "MAX")
            )
        except (sqlite3.Error, ValueError) as error:
            raise MocapError(f"{path}: not a readable rosbag2 database ({_cause(error)})") from None
        self.types: dict[str, str] = {name: type for _, name, type in self._topics}

    def read(self, topics: Collection[str], from_ns: int) -> Iterator[Entry]:
        wanted = {id: name for id, name, _ in self._topics if name in topics}
        query = (
            f"SELECT timestamp, topic_id, CASE WHEN length(data) <= {limits.RECORD_BYTES}"
            " THEN data END FROM messages WHERE timestamp >= ?"
            f" AND topic_id IN ({','.join('?' * len(wanted))}) ORDER BY timestamp, id"
        )
        try:
            for time_ns, id, data in self._base.execute(query, (from_ns, *wanted)):
                if isinstance(time_ns, int) and isinstance(data, bytes):
                    yield Entry(time_ns, wanted[id], data)
                else:
                    self._warn(f"a message on {wanted[id]} is left out: it is damaged or too large")
        except sqlite3.Error as error:
            self._warn(f"{self._name} is damaged ({_cause(error)}); it is read as far as it goes")

    def close(self) -> None:
        with contextlib.suppress(sqlite3.Error):
            self._base.close()


def _cause(error: Exception) -> str:
    """SQLite may quote a whole table's definition."""
    return str(error).partition("\n")[0][:80]
