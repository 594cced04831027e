"""Writes a take: a rosbag2 folder with MCAP storage."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

from mcap.writer import Writer

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.takes import metadata
from mocap_core.takes.metadata import Tally, Topic
from mocap_core.takes.sealed_file import SealedFile
from mocap_core.text_files import replacing

CHUNK_NS = NANOSECONDS // 2
"""A file that is cut loses the chunk in which the cut falls."""
FILE_BYTES = 2**30
FILE_NS = 3600 * NANOSECONDS
"""A file's index stays in memory until it is closed, so a long take is split."""


def require_unused(folder: Path) -> None:
    """An empty folder will do."""
    try:
        if not any(folder.iterdir()):
            return
    except OSError:
        if not os.path.lexists(folder):
            return
    raise MocapError(f"{folder} already exists, and a take is never overwritten")


class TakeWriter:
    """Never overwrites. After a `MocapError`, all that was flushed is still a whole take."""

    def __init__(self, folder: Path, world: str, split: bool = True) -> None:
        self.folder, self._world, self._split = folder, world, split
        self.performers: dict[str, None] = {}
        """Display names, in order of appearance, for lists of takes."""
        self._stored: list[Tally] = []
        self._closed_bytes = self._last_ns = 0
        self._chunk_ends_ns: int | None = None
        self._failed = False
        require_unused(folder)
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)
            self._open_file()
        self.checkpoint()

    @property
    def size(self) -> int:
        return self._closed_bytes + self._file.tell()

    @property
    def count(self) -> int:
        """Of the messages that have been flushed."""
        return sum(file.counts.total() for file in self._stored)

    def add(self, topic: Topic, time_ns: int, data: bytes) -> None:
        """A time that goes backward, as when the clock is set, is taken as the last one."""
        time_ns = self._last_ns = max(time_ns, self._last_ns)
        if self._chunk_ends_ns is not None and time_ns >= self._chunk_ends_ns:
            self.flush()
        if self._chunk_ends_ns is None:
            self._chunk_ends_ns = time_ns + CHUNK_NS
            if self._split:
                self._split_if_long(time_ns)
        if not self._tally.counts:
            self._tally.start_ns = time_ns
        self._tally.end_ns = time_ns
        self._tally.counts[topic] += 1
        channel = self._channels.get(topic) or self._register(topic)
        self._mcap.add_message(channel, time_ns, data, time_ns)

    def flush(self) -> None:
        """Hands all that was added to the system, where it outlives this process."""
        with self._writing():
            self._mcap.flush()
        self._stored[-1] = replace(self._tally, counts=Counter(self._tally.counts))
        self._chunk_ends_ns = None

    def checkpoint(self) -> None:
        """Flushes to the disk itself, and brings `metadata.yaml` up to date."""
        self.flush()
        with self._writing():
            self._file.sync()
        self._describe()

    def close(self) -> None:
        try:
            if not self._failed:
                self.flush()
                self._close_file()
        finally:
            self._file.close()
            self._describe()

    def _split_if_long(self, time_ns: int) -> None:
        tally = self._tally
        if tally.counts and (self._file.tell() > FILE_BYTES or time_ns - tally.start_ns > FILE_NS):
            self._close_file()
            self._closed_bytes = self.size
            with self._writing():
                self._open_file()

    def _open_file(self) -> None:
        stem = self.folder.absolute().name
        self._tally = Tally(f"{stem}_{len(self._stored)}.mcap")
        self._file = SealedFile(self.folder / self._tally.path)
        self._stored.append(Tally(self._tally.path))
        self._mcap = Writer(cast(IO[bytes], self._file))
        self._channels: dict[Topic, int] = {}
        self._schemas: dict[str, int] = {}
        self._mcap.start(profile="ros2")
        # At the start too, as rosbag2 does: it tells from this how the channels' QoS is written.
        self._add_metadata()

    def _close_file(self) -> None:
        with self._writing():
            self._add_metadata()
            self._mcap.finish()
            self._file.flush(ending=b"")
            self._file.sync()
            self._file.close()

    def _register(self, topic: Topic) -> int:
        if topic.type not in self._schemas:
            encoding = "ros2msg" if topic.definition else "unknown"
            self._schemas[topic.type] = self._mcap.register_schema(
                topic.type, encoding, topic.definition.encode()
            )
        about = {
            "offered_qos_profiles": metadata.as_yaml(topic.qos.as_offered()),
            "topic_type_hash": topic.hash,
        }
        schema = self._schemas[topic.type]
        self._channels[topic] = self._mcap.register_channel(topic.name, "cdr", schema, about)
        return self._channels[topic]

    def _add_metadata(self) -> None:
        bag = metadata.describe(self._stored[-1:], self._world, list(self.performers))
        self._mcap.add_metadata(metadata.RECORD_NAME, {metadata.RECORD_KEY: metadata.as_yaml(bag)})

    def _describe(self) -> None:
        bag = metadata.describe(self._stored, self._world, list(self.performers))
        with replacing(self.folder / metadata.FILE_NAME) as file:
            file.write(metadata.as_yaml({metadata.OUTER_KEY: bag}).encode())

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._failed = True
            raise MocapError(f"cannot write {self.folder}: {error.strerror or error}") from None
