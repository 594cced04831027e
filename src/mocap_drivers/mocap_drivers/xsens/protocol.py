"""MVN's datagrams: `MXTP`, a two-digit type, the rest of a 24-byte header, then items."""

import struct
from typing import Any, NamedTuple

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Bools, Floats
from mocap_core.axes import Y_UP
from mocap_drivers.udp import BadPacket

HEADER = struct.Struct(">4s2sIBBIBBBBHH")
MAGIC = b"MXTP"
LAST_PART = 0x80

EULER, QUATERNION, UNITY, METADATA = "01", "02", "05", "12"
ITEMS: dict[str, np.dtype[Any]] = {
    EULER: np.dtype([("id", ">i4"), ("values", ">f4", 6)]),
    QUATERNION: np.dtype([("id", ">i4"), ("values", ">f4", 7)]),
}
"""The pose types. Both hold world poses: 01 in centimetres with y up, 02 in metres with z up."""

SEGMENTS = 23
SEGMENT_IDS = np.arange(1, SEGMENTS + 1)
LONGEST_NAME = 256
MOST_PROPS = 4
FINGER_SEGMENTS = 40
"""Of both hands. They come last, after the body and its props, and their ids cannot be trusted."""
SAMPLE_RATE = 240
"""Counts of the sample counter in a second of time code, as measured on real headers."""

QUATERNION_OPTION = '"Position + Orientation (Quaternion)"'
_IDS_IN_ORDER = SEGMENT_IDS.astype(">i4").tobytes()
_W_LAST = np.array([0, 1, 2, 4, 5, 6, 3])

# One product checks a row's squares: the position is within 10 km, and the quaternion's squared
# length within 0.1 of 1. A NaN anywhere in the row fails both.
_LIMITS = np.array([[1e-8, 0]] * 3 + [[0, 10]] * 4)
_UNIT_LENGTH = np.array([0, 10])


class Packet(NamedTuple):
    type: str
    sample: int
    part: int
    is_last: bool
    time_ms: int
    character: int
    payload: bytes

    @property
    def time_ns(self) -> int:
        """The time code, refined by the counter where they agree: at 240 Hz, 1 ms is a lot."""
        counted, coded = self.sample * 10**9 // SAMPLE_RATE, self.time_ms * 10**6
        return counted if abs(counted - coded) < 10**6 else coded


def parse(data: bytes) -> Packet | None:
    """A pose or metadata packet, or None for a type that we have no use for."""
    if len(data) < HEADER.size or not data.startswith(MAGIC) or not data[4:6].isdigit():
        raise BadPacket(f"{len(data)} bytes starting {data[:6]!r} are not from MVN")
    # The rest of the header means nothing before MVN 2019, and Xsens's own reader trusts no size.
    _, digits, sample, counter, items, time_ms, character, *_ = HEADER.unpack_from(data)
    kind, payload = digits.decode(), data[HEADER.size :]
    if kind == UNITY:
        raise BadPacket(f"type 05 (Unity 3D) is not supported; in MVN, enable {QUATERNION_OPTION}")
    if kind in ITEMS:
        expected = items * ITEMS[kind].itemsize
        if len(payload) < expected:
            raise BadPacket(f"type {kind} has {items} items, but is {len(data)} bytes long")
        payload = payload[:expected]
    elif kind != METADATA:
        return None
    part, is_last = counter & ~LAST_PART, bool(counter & LAST_PART)
    return Packet(kind, sample, part, is_last, time_ms, character, payload)


def character_name(payload: bytes) -> str:
    """The name in a metadata packet, which is one string of `key:value` lines; else empty."""
    size = int.from_bytes(payload[:4], "big")
    if 4 + size > len(payload):
        raise BadPacket("type 12 ends before its text does")
    lines = payload[4 : 4 + size].decode(errors="replace").replace("\0", "").split("\n")
    pairs = (line.partition(":") for line in lines)
    name = next((value.strip() for key, _, value in pairs if key.strip() == "name"), "")
    return name[:LONGEST_NAME]


def read_items(kind: str, payload: bytes) -> tuple[Floats, Bools]:
    """A whole sample's items in our axes and units, and which of them are sound.

    A row is a position, then a quaternion x y z w of about unit length; an unsound one is at the
    origin, unturned. The body's segments come first, in order, and must be sound.
    """
    items = np.frombuffer(payload, ITEMS[kind])
    if len(items) >= SEGMENTS and items["id"][:SEGMENTS].tobytes() != _IDS_IN_ORDER:
        order = items["id"][:SEGMENTS].argsort()
        if (items["id"][order] != SEGMENT_IDS).any():
            raise BadPacket(f"the first {SEGMENTS} items are not the body's segments")
        items = np.concatenate([items[order], items[SEGMENTS:]])
    with np.errstate(invalid="ignore"):  # Corrupt bytes can be a signalling NaN
        values = items["values"].astype(float)
        rows = _from_euler(values) if kind == EULER else values.take(_W_LAST, axis=1)
        sound = np.abs((rows * rows) @ _LIMITS - _UNIT_LENGTH) < 1
    if sound.all():
        return rows, sound[:, 0]
    if not sound[:SEGMENTS, 0].all():
        raise BadPacket("a segment holds a NaN or an absurd number")
    if not sound[:SEGMENTS, 1].all():
        raise BadPacket("a segment's quaternion is not of length 1")
    whole = np.asarray(sound.all(axis=1))
    rows[~whole] = (0, 0, 0, *quat.IDENTITY)
    return rows, whole


def _from_euler(values: Floats) -> Floats:
    rotations = Y_UP.rotations_in(quat.from_euler("zyx", np.radians(values[:, :2:-1])))
    return np.concatenate([Y_UP.vectors_in(values[:, :3]) / 100, rotations], axis=1)


class Reassembler:
    """Joins one sender's split samples. The oldest incomplete one gives way to a new one."""

    MOST_PENDING = 32

    def __init__(self) -> None:
        self._pending: dict[tuple[int, str, int, int], dict[int, Packet]] = {}

    def add(self, packet: Packet) -> bytes | None:
        """The whole sample's payload, once this packet completes it."""
        if packet.is_last and packet.part == 0:
            return packet.payload
        key = packet.character, packet.type, packet.sample, packet.time_ms
        parts = self._pending.setdefault(key, {})
        parts[packet.part] = packet
        last = parts[max(parts)]
        if last.is_last and len(parts) == last.part + 1:
            del self._pending[key]
            return b"".join(parts[index].payload for index in range(len(parts)))
        if len(self._pending) > self.MOST_PENDING:
            del self._pending[next(iter(self._pending))]
        return None
