"""Unpacks a take's chunks and messages, whatever sizes their headers state."""

import io

import lz4.frame
import zstandard

from mocap_core import limits
from mocap_core.errors import MocapError

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_BLOCK = 2**17


class Unreadable(MocapError):
    """A piece of a take that may be sound, but that we do not read."""


def too_large() -> Unreadable:
    return Unreadable(f"it holds more than {limits.RECORD_BYTES // limits.MB} MB")


def unpack(compression: str, data: bytes) -> bytes:
    """Raises `Unreadable`, or `ValueError` if it is damaged.

    Both libraries' one-call forms allocate as much as the data asks for, even when given a limit.
    """
    try:
        if compression == "zstd":
            reader = zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True)
        elif compression == "lz4":
            reader = lz4.frame.open(io.BytesIO(data))
        elif compression:
            raise Unreadable(f"its compression, {compression[:20]!r}, is neither zstd nor lz4")
        else:
            return data
        content = io.BytesIO()
        while block := reader.read(_BLOCK):
            if content.tell() + content.write(block) > limits.RECORD_BYTES:
                raise too_large()
        return content.getvalue()
    except (zstandard.ZstdError, RuntimeError, EOFError) as error:
        raise ValueError(error) from None
