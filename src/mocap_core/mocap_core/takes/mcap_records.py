"""The records of an MCAP file, within limits.

The `mcap` library parses each. Its own walk through a chunk unpacks without limit, and loses its
place after a record with fields that it does not know, which the format allows.
"""

import io
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import IO

from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import (
    Channel,
    Chunk,
    ChunkIndex,
    McapRecord,
    Message,
    Metadata,
    MetadataIndex,
    Schema,
)
from mcap.writer import MCAP0_MAGIC

from mocap_core import limits
from mocap_core.takes.unpacking import too_large, unpack

HEAD = struct.Struct("<BQ")
"""Each record's opcode and length."""
DAMAGE = (McapError, struct.error, ValueError, OverflowError, OSError)

_FOOTER = struct.Struct("<BQQQI8s")
_CRC_AND_MAGIC = 12
_READERS: dict[int, Callable[[ReadDataStream], McapRecord]] = {
    Opcode.SCHEMA: Schema.read,
    Opcode.CHANNEL: Channel.read,
    Opcode.METADATA: Metadata.read,
    Opcode.CHUNK_INDEX: ChunkIndex.read,
    Opcode.METADATA_INDEX: MetadataIndex.read,
}


def heads(file: IO[bytes], offset: int, stop: int) -> Iterator[tuple[int, int, int]]:
    """The opcode, start and end of each whole record. The file is left at its content."""
    while offset + HEAD.size <= stop:
        file.seek(offset)
        opcode, length = HEAD.unpack(file.read(HEAD.size))
        end = offset + HEAD.size + length
        if not opcode or end > stop:  # A power cut can leave zeros
            return
        yield opcode, offset, end
        offset = end


def records(file: IO[bytes], start: int, stop: int, in_chunk: bool = False) -> Iterator[McapRecord]:
    """Those that we use, up to the end of the first chunk. Raises `DAMAGE` or `Unreadable`."""
    end = start
    for opcode, offset, end in heads(file, start, stop):
        if opcode not in _READERS and opcode not in (Opcode.MESSAGE, Opcode.CHUNK):
            continue
        if (length := end - offset - HEAD.size) > limits.RECORD_BYTES:
            raise too_large()
        stream = ReadDataStream(io.BytesIO(file.read(length)))
        if opcode == Opcode.MESSAGE:
            yield Message.read(stream, length)
        elif opcode in _READERS:
            yield _READERS[opcode](stream)
        elif not in_chunk:
            content = _content(Chunk.read(stream))
            yield from records(io.BytesIO(content), 0, len(content), in_chunk=True)
            return
    if end != stop:
        raise ValueError("a record's length is wrong")


def summary(file: IO[bytes], size: int) -> Iterator[McapRecord]:
    """The index that ends a closed file, if it has one. Raises as `records` does."""
    file.seek(footer_start := size - _FOOTER.size)
    opcode, _, start, _, crc, magic = _FOOTER.unpack(file.read(_FOOTER.size))
    if (opcode, magic) == (Opcode.FOOTER, MCAP0_MAGIC) and 0 < start < footer_start:
        if size - start > limits.RECORD_BYTES:
            raise too_large()
        file.seek(start)
        if crc and zlib.crc32(file.read(size - start - _CRC_AND_MAGIC)) != crc:
            raise ValueError("the index's checksum is wrong")
        yield from records(file, start, footer_start)


def _content(chunk: Chunk) -> bytes:
    if chunk.uncompressed_size > limits.RECORD_BYTES:
        raise too_large()
    content = unpack(chunk.compression, chunk.data)
    if chunk.uncompressed_crc and zlib.crc32(content) != chunk.uncompressed_crc:
        raise ValueError("the chunk's checksum is wrong")
    return content
