"""Reads one MCAP file, whether it was closed, abandoned or cut short.

The `mcap` library's readers need the index that ends a closed file, and give up at any damage.
"""

import functools
import struct
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mcap.opcode import Opcode
from mcap.records import Channel, ChunkIndex, McapRecord, Message, Metadata, MetadataIndex, Schema
from mcap.writer import MCAP0_MAGIC

from mocap_core import limits
from mocap_core.takes import mcap_records
from mocap_core.takes.mcap_records import DAMAGE, HEAD
from mocap_core.takes.metadata import RECORD_KEY, RECORD_NAME, Entry
from mocap_core.takes.unpacking import Unreadable

_TIMES = struct.Struct("<QQ")
_LOOSE_BYTES = 2**20
"""Messages that are in no chunk are indexed in runs of this size."""
_ENTRY_BYTES = 200
"""What Python spends on a message, beside its data."""

_shared = functools.lru_cache(1024)(frozenset[int])
"""Most chunks have the same channels, and a night has many chunks."""


class _Block(NamedTuple):
    """A stretch of the file that holds messages."""

    start_ns: int
    end_ns: int
    offset: int
    end: int
    channels: frozenset[int]
    """Empty if they are not known."""


class McapFile:
    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self._name, self._warn = path.name, warn
        self._file = path.open("rb")
        self._size = path.stat().st_size
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, Channel] = {}
        self._blocks: list[_Block] = []
        self.metadata = ""
        if not self._read_index():
            self._scan()
        self._blocks.sort(key=lambda block: block.start_ns)
        self.start_ns = min((block.start_ns for block in self._blocks), default=0)
        self.end_ns = max((block.end_ns for block in self._blocks), default=0)
        used = {block.channels for block in self._blocks}
        self.types = {
            channel.topic: self._schemas.get(channel.schema_id, "")
            for channel in self._channels.values()
            if channel.message_encoding == "cdr"
            and any(channel.id in ids or not ids for ids in used)
        }
        """Of the topics that have messages."""

    def read(self, topics: Collection[str], from_ns: int) -> Iterator[Entry]:
        wanted = {id: each.topic for id, each in self._channels.items() if each.topic in topics}
        waiting: list[Entry] = []
        for block in self._blocks:
            if block.end_ns < from_ns or (block.channels and block.channels.isdisjoint(wanted)):
                continue
            # Chunks may overlap in time. Order is given up before memory is.
            held = sum(_ENTRY_BYTES + len(entry.data) for entry in waiting)
            due_ns = block.start_ns if held <= limits.RECORD_BYTES else waiting[-1].time_ns
            yield from (entry for entry in waiting if entry.time_ns <= due_ns)
            waiting = [entry for entry in waiting if entry.time_ns > due_ns]
            waiting += [
                Entry(record.log_time, wanted[record.channel_id], record.data)
                for record in self._records(block.offset, block.end)
                if isinstance(record, Message)
                and record.channel_id in wanted
                and record.log_time >= from_ns
            ]
            waiting.sort(key=lambda entry: entry.time_ns)
        yield from waiting

    def close(self) -> None:
        self._file.close()

    def _read_index(self) -> bool:
        blocks, places = [], []
        try:
            for record in mcap_records.summary(self._file, self._size):
                self._learn([record])
                if isinstance(record, MetadataIndex):
                    places.append((record.offset, record.offset + record.length))
                # The times of a chunk that has no messages are zero.
                elif isinstance(record, ChunkIndex) and (
                    record.message_end_time or record.message_index_offsets
                ):
                    times = record.message_start_time, record.message_end_time
                    offset, ids = record.chunk_start_offset, tuple(record.message_index_offsets)
                    blocks.append(
                        _Block(*times, offset, offset + record.chunk_length, _shared(ids))
                    )
        except (*DAMAGE, Unreadable):
            blocks = []
        if not (blocks and self._channels and self._schemas):
            self._channels, self._schemas = {}, {}
            return False
        self._blocks = blocks
        for place in places:
            self._learn(self._records(*place))
        return True

    def _scan(self) -> None:
        """Unpacks only the chunks that bring a new channel, so a long file opens quickly."""
        chunks: list[_Block] = []
        whole = False
        for opcode, offset, end in mcap_records.heads(self._file, len(MCAP0_MAGIC), self._size):
            start = self._file.read(min(end - offset - HEAD.size, _TIMES.size))
            if opcode == Opcode.DATA_END:
                whole = True
                break
            if opcode == Opcode.CHUNK and len(start) == _TIMES.size:
                start_ns, end_ns = _TIMES.unpack(start)
                chunks.append(_Block(start_ns, end_ns, offset, end, frozenset()))
            elif opcode == Opcode.MESSAGE_INDEX and chunks:
                channel = int.from_bytes(start[:2], "little")
                chunks[-1] = chunks[-1]._replace(channels=_shared(chunks[-1].channels | {channel}))
            elif opcode == Opcode.MESSAGE and len(start) == _TIMES.size:
                channel, _, time_ns = struct.unpack_from("<HIQ", start)
                self._add_loose(_Block(time_ns, time_ns, offset, end, frozenset([channel])))
            else:
                self._learn(self._records(offset, end))
        if not whole:
            self._warn(f"{self._name} is cut short; it is read as far as it goes")
        for chunk in chunks:
            # The cut may have taken some of the last chunk's indexes.
            if chunk is chunks[-1] or not (chunk.channels and chunk.channels <= {*self._channels}):
                chunk = chunk._replace(channels=self._learn(self._records(chunk.offset, chunk.end)))
            if chunk.channels:
                self._blocks.append(chunk)

    def _add_loose(self, message: _Block) -> None:
        run = self._blocks[-1] if self._blocks else None
        if run and run.end == message.offset and run.end - run.offset < _LOOSE_BYTES:
            times = min(run.start_ns, message.start_ns), max(run.end_ns, message.end_ns)
            self._blocks[-1] = _Block(
                *times, run.offset, message.end, run.channels | message.channels
            )
        else:
            self._blocks.append(message)

    def _learn(self, records: Iterable[McapRecord]) -> frozenset[int]:
        """Returns the channels that have a message among them."""
        ids = set()
        for record in records:
            if isinstance(record, Message):
                ids.add(record.channel_id)
            elif isinstance(record, Schema):
                self._schemas[record.id] = record.name
            elif isinstance(record, Channel):
                self._channels[record.id] = record
            elif isinstance(record, Metadata) and record.name == RECORD_NAME:
                self.metadata = record.metadata.get(RECORD_KEY, "")
        return frozenset(ids)

    def _records(self, start: int, stop: int) -> Iterator[McapRecord]:
        try:
            yield from mcap_records.records(self._file, start, min(stop, self._size))
        except Unreadable as error:
            self._warn(f"the part of {self._name} at byte {start} is left out: {error}")
        except DAMAGE:
            self._warn(f"{self._name} is damaged at byte {start}; that part is left out")
