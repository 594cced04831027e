"""`mocap_msgs/Skeletons` as the little-endian CDR bytes that DDS carries.

rclpy builds a Python object for each field and each name, which costs several times more than
everything that the stage or the relay then does. The tests compare this with rclpy's own bytes.
"""

import functools
import struct

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS, Origin

Labels = tuple[str, tuple[str, ...], tuple[str, ...]]
"""The rig's name, the ids and the display names."""

LITTLE_ENDIAN = b"\x00\x01"
_PREAMBLE = LITTLE_ENDIAN + b"\x00\x00"
_COUNT = struct.Struct("<I")
_STAMP = struct.Struct("<iI")
_FRAME = struct.Struct("<QQHH")
_MOST_REMEMBERED = 4096
_MOST_LABELS = 256
"""Each is 5 kB, and every arrival in an audience makes new ones."""


def encode(frame_id: str, origin: Origin, labels: Labels, arrays: tuple[Floats, ...]) -> bytes:
    pieces = [encode_origin(frame_id, origin), _label_bytes(labels)]
    for values in arrays:
        pieces += _COUNT.pack(values.size), np.asarray(values, "<f4").tobytes()
    return b"".join(pieces)


def encode_origin(frame_id: str, origin: Origin) -> bytes:
    """The `header` and `frame` with which every state message starts."""
    return (
        _PREAMBLE
        + _STAMP.pack(*divmod(origin.stamp_ns, NANOSECONDS))
        + _names_before_frame(frame_id, origin.source)
        + _FRAME.pack(origin.epoch, origin.sequence, origin.part, origin.parts)
    )


def decode_origin(data: bytes) -> tuple[Origin, int]:
    """Of any state message, and where its other fields start. Raises `struct.error` if cut."""
    seconds, nanoseconds = _STAMP.unpack_from(data, len(_PREAMBLE))
    _, at = _read_string(data, len(_PREAMBLE) + _STAMP.size)
    source, at = _read_string(data, at)
    at += (len(_PREAMBLE) - at) % 8
    epoch, sequence, part, parts = _FRAME.unpack_from(data, at)
    stamp_ns = seconds * NANOSECONDS + nanoseconds
    return Origin(source, epoch, sequence, stamp_ns, part, parts), at + _FRAME.size


def decode_ids(data: bytes, at: int, after_rig: bool) -> tuple[str, ...]:
    """From where `decode_origin` ends. Only in `Skeletons` does a rig's name come first."""
    return _read_strings(data, _read_string(data, at)[1] if after_rig else at)[0]


class Reader:
    """Remembers each source's labels, which seldom change, so as not to decode them again."""

    def __init__(self) -> None:
        self._labels: dict[tuple[str, int], tuple[bytes, Labels]] = {}

    def decode(self, data: bytes) -> tuple[Origin, Labels, list[Floats]]:
        """The arrays are flat, read-only views. Raises `ValueError` if `data` is cut short."""
        try:
            origin, at = decode_origin(data)
            labels, at = self._read_labels((origin.source, origin.part), data, at)
            arrays: list[Floats] = []
            for _field in ("positions", "rotations", "confidences"):
                (count,) = _COUNT.unpack_from(data, at)
                arrays.append(np.frombuffer(data, "<f4", count, at + 4))
                at += 4 + 4 * count
        except struct.error as error:
            raise ValueError(error) from None
        return origin, labels, arrays

    def _read_labels(self, key: tuple[str, int], data: bytes, start: int) -> tuple[Labels, int]:
        known = self._labels.get(key)
        if known and data.startswith(known[0], start):
            return known[1], start + len(known[0])
        rig, at = _read_string(data, start)
        ids, at = _read_strings(data, at)
        names, at = _read_strings(data, at)
        if len(self._labels) >= _MOST_REMEMBERED:
            self._labels.clear()
        self._labels[key] = data[start:at], (rig, ids, names)
        return (rig, ids, names), at


def _string(text: str) -> bytes:
    """With its length, its NUL and the padding up to the next field."""
    letters = text.encode(errors="replace").replace(b"\0", b"") + b"\0"
    return _COUNT.pack(len(letters)) + letters + bytes(-len(letters) % 4)


@functools.lru_cache(_MOST_REMEMBERED)
def _names_before_frame(frame_id: str, source: str) -> bytes:
    names = _string(frame_id) + _string(source)
    return names + bytes(-len(names) % 8)


@functools.lru_cache(_MOST_LABELS)
def _label_bytes(labels: Labels) -> bytes:
    rig, *lists = labels
    return _string(rig) + b"".join(_COUNT.pack(len(x)) + b"".join(map(_string, x)) for x in lists)


def _read_string(data: bytes, at: int) -> tuple[str, int]:
    (size,) = _COUNT.unpack_from(data, at)
    return data[at + 4 : at + 3 + size].decode(errors="replace"), at + 4 + size + -size % 4


def _read_strings(data: bytes, at: int) -> tuple[tuple[str, ...], int]:
    (count,), strings = _COUNT.unpack_from(data, at), []
    at += 4
    for _ in range(count):
        string, at = _read_string(data, at)
        strings.append(string)
    return tuple(strings), at
