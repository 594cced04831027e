"""Reads one MCAP file, whether it was closed, abandoned or cut short.

The `mcap` library parses the records. Its own readers need the index that ends a closed file, and
give up at the first damage.
"""

import io
import struct
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Metadata, Schema
from mcap.stream_reader import breakup_chunk
from mcap.writer import MCAP0_MAGIC

from mocap_core.takes.metadata import RECORD_KEY, RECORD_NAME, Entry

_HEAD = struct.Struct("<BQ")
_TIMES = struct.Struct("<QQ")
_LOOSE_BYTES = 2**20
"""Messages that are in no chunk are indexed in runs of this size."""
_DAMAGE = (
    *(McapError, zstandard.ZstdError, struct.error, RuntimeError),
    *(ValueError, OverflowError, MemoryError, OSError),  # From a length that lies
)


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
        self.types = {
            channel.topic: self._schemas.get(channel.schema_id, "")
            for channel in self._channels.values()
            if channel.message_encoding == "cdr"
            and any(channel.id in block.channels or not block.channels for block in self._blocks)
        }
        """Of the topics that have messages."""

    def read(self, topics: Collection[str], from_ns: int) -> Iterator[Entry]:
        wanted = {id: each.topic for id, each in self._channels.items() if each.topic in topics}
        waiting: list[Entry] = []
        for block in self._blocks:
            if block.end_ns < from_ns or (block.channels and block.channels.isdisjoint(wanted)):
                continue
            # Chunks may overlap in time.
            yield from (entry for entry in waiting if entry.time_ns <= block.start_ns)
            waiting = [entry for entry in waiting if entry.time_ns > block.start_ns]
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
        if self._bytes(max(self._size - len(MCAP0_MAGIC), 0), self._size) != MCAP0_MAGIC:
            return False
        try:
            self._file.seek(0)
            summary = SeekingReader(self._file, record_size_limit=self._size).get_summary()
        except _DAMAGE:
            return False
        if not (summary and summary.chunk_indexes and summary.channels and summary.schemas):
            return False
        self._learn([*summary.schemas.values(), *summary.channels.values()])
        for index in summary.metadata_indexes:
            self._learn(self._records(index.offset, index.offset + index.length))
        for chunk in summary.chunk_indexes:
            place = chunk.chunk_start_offset, chunk.chunk_start_offset + chunk.chunk_length
            times = chunk.message_start_time, chunk.message_end_time
            self._blocks.append(_Block(*times, *place, frozenset(chunk.message_index_offsets)))
        return True

    def _scan(self) -> None:
        """Unpacks only the chunks that bring a new channel, so a long file opens quickly."""
        chunks: list[_Block] = []
        whole = False
        for opcode, offset, end in self._heads(len(MCAP0_MAGIC), self._size):
            start = self._bytes(offset + _HEAD.size, min(end, offset + _HEAD.size + _TIMES.size))
            if opcode == Opcode.DATA_END:
                whole = True
                break
            if opcode == Opcode.CHUNK and len(start) == _TIMES.size:
                start_ns, end_ns = _TIMES.unpack(start)
                chunks.append(_Block(start_ns, end_ns, offset, end, frozenset()))
            elif opcode == Opcode.MESSAGE_INDEX and chunks:
                channel = int.from_bytes(start[:2], "little")
                chunks[-1] = chunks[-1]._replace(channels=chunks[-1].channels | {channel})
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
                records = self._records(chunk.offset, chunk.end)
                self._learn(records)
                ids = frozenset(each.channel_id for each in records if isinstance(each, Message))
                chunk = chunk._replace(channels=ids)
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

    def _learn(self, records: Iterable[McapRecord]) -> None:
        for record in records:
            if isinstance(record, Schema):
                self._schemas[record.id] = record.name
            elif isinstance(record, Channel):
                self._channels[record.id] = record
            elif isinstance(record, Metadata) and record.name == RECORD_NAME:
                self.metadata = record.metadata.get(RECORD_KEY, "")

    def _heads(self, offset: int, stop: int) -> Iterator[tuple[int, int, int]]:
        """The opcode, start and end of each whole record."""
        stop = min(stop, self._size)
        while offset + _HEAD.size <= stop:
            opcode, length = _HEAD.unpack(self._bytes(offset, offset + _HEAD.size))
            end = offset + _HEAD.size + length
            if not opcode or end > stop:  # A power cut can leave zeros
                return
            yield opcode, offset, end
            offset = end

    def _records(self, start: int, stop: int) -> list[McapRecord]:
        records: list[McapRecord] = []
        try:
            for opcode, offset, end in self._heads(start, stop):
                records += _parse(opcode, self._bytes(offset + _HEAD.size, end))
        except _DAMAGE:
            self._warn(f"{self._name} is damaged at byte {start}; that part is left out")
        return records

    def _bytes(self, start: int, stop: int) -> bytes:
        self._file.seek(start)
        return self._file.read(stop - start)


def _parse(opcode: int, content: bytes) -> list[McapRecord]:
    stream = ReadDataStream(io.BytesIO(content))
    if opcode == Opcode.CHUNK:
        return breakup_chunk(Chunk.read(stream), validate_crc=True)
    if opcode == Opcode.MESSAGE:
        return [Message.read(stream, len(content))]
    if opcode == Opcode.SCHEMA:
        return [Schema.read(stream)]
    if opcode == Opcode.CHANNEL:
        return [Channel.read(stream)]
    return [Metadata.read(stream)] if opcode == Opcode.METADATA else []
