"""NatNet's packets: a message number, a length, then little-endian fields with no padding."""

import enum
import ipaddress
import struct
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mocap_core.arrays import Bools, Floats, dot
from mocap_core.axes import Y_UP, Axes
from mocap_drivers.udp import BadPacket

Version: TypeAlias = tuple[int, int]
Records: TypeAlias = NDArray[Any]
"""Of `POSE`."""

MARKER_NAMES: Version = (4, 0)
SIZED: Version = (4, 1)
"""From here on, each section and definition gives its size, and frames have assets."""
REST_ROTATIONS: Version = (4, 2)
MAJORS = (3, 4)

AXES = {"y": Y_UP, "z": Axes(np.eye(3))}
"""By Motive's Up Axis."""

HEADER = struct.Struct("<HH")
INT = struct.Struct("<i")
SERVER = struct.Struct("<256s4B4BQH?4s")
POSE = np.dtype([("id", "<i4"), ("values", "<f4", 7), ("error", "<f4"), ("flags", "<u2")])
TRACKED = 0x01
DEFINITIONS_CHANGED = 0x02
BONE_BITS = 16
"""A bone's id in a frame has its skeleton's above these."""

_TAIL, _SIZED_TAIL = struct.Struct("<8xdQ8xQH4x"), struct.Struct("<8xdQ8xQ8xH4x")
_LONGEST_NAME = 256
_FARTHEST = 1e4


class Message(enum.IntEnum):
    CONNECT = 0
    SERVER_INFO = 1
    REQUEST_DEFINITIONS = 4
    DEFINITIONS = 5
    FRAME = 7
    DISCONNECT = 9
    KEEP_ALIVE = 10
    UNRECOGNISED = 100


class ServerInfo(NamedTuple):
    application: str
    version: Version
    """Of NatNet. Frames and definitions do not carry it, and cannot be read without it."""
    clock_hz: int
    group: tuple[str, int] | None
    """The address and port that frames are multicast to, if they are."""


class Frame(NamedTuple):
    number: int
    rigid_bodies: Records
    skeletons: dict[int, Records]
    seconds: float
    exposure_ticks: int
    sent_ticks: int
    flags: int


class Reader:
    """Steps through a payload, and raises `BadPacket` rather than run off its end."""

    def __init__(self, payload: bytes, what: str) -> None:
        self._payload, self._what, self._at = payload, what, 0

    @property
    def left(self) -> int:
        return len(self._payload) - self._at

    def take(self, size: int) -> bytes:
        if not 0 <= size <= self.left:
            raise BadPacket(f"{self._what} is cut short, or from another version of NatNet")
        self._at += size
        return self._payload[self._at - size : self._at]

    def integer(self) -> int:
        return int.from_bytes(self.take(INT.size), "little", signed=True)

    def floats(self, count: int) -> Floats:
        """Those that are not finite come as 0."""
        values = np.frombuffer(self.take(4 * count), "<f4")
        return np.where(np.isfinite(values), values, 0).astype(float)

    def text(self) -> str:
        end = self._payload.find(b"\0", self._at)
        return _text(self.take(end + 1 - self._at if end >= 0 else -1))

    def poses(self, count: int) -> Records:
        return np.frombuffer(self.take(count * POSE.itemsize), POSE)


def pack(message: Message, payload: bytes = b"") -> bytes:
    return HEADER.pack(message, len(payload)) + payload


def unpack(data: bytes) -> tuple[int, bytes]:
    """The message's number and its payload."""
    if len(data) >= HEADER.size:
        message, size = HEADER.unpack_from(data)
        if size <= len(data) - HEADER.size:
            return message, data[HEADER.size :]
    raise BadPacket(f"{len(data)} bytes starting {data[:4]!r} are cut short, or not NatNet")


def tail(version: Version) -> struct.Struct:
    """The end of a frame: seconds, the ticks at exposure and at sending, and flags."""
    return _SIZED_TAIL if version >= SIZED else _TAIL


def read_server_info(payload: bytes) -> ServerInfo:
    Reader(payload, "the server's greeting").take(256 + 8)
    # NatNet 2 stops after the versions.
    fields = SERVER.unpack_from(payload.ljust(SERVER.size, b"\0"))
    name, _, _, _, _, major, minor, _, _, clock_hz, port, multicasts, group = fields
    if major not in MAJORS:
        raise BadPacket(
            f"the server speaks NatNet {major}.{minor}; this driver reads 3 and 4 (Motive 2 and 3)"
        )
    address = ipaddress.IPv4Address(group)
    destination = (str(address), port) if multicasts and address.is_multicast and port else None
    return ServerInfo(_text(name), (major, minor), clock_hz, destination)


def read_frame(payload: bytes, version: Version) -> Frame:
    reader = Reader(payload, "a frame")

    def section() -> int:
        count = reader.integer()
        reader.take(INT.size if version >= SIZED else 0)
        return count

    number = reader.integer()
    for _ in range(section()):  # Marker sets
        reader.text()
        reader.take(12 * reader.integer())
    reader.take(12 * section())  # Unlabelled markers
    rigid_bodies = reader.poses(section())
    skeletons = {reader.integer(): reader.poses(reader.integer()) for _ in range(section())}
    # Assets, labelled markers, force plates, devices, and whatever a later version adds
    ending = tail(version)
    reader.take(reader.left - ending.size)
    frame = Frame(number, rigid_bodies, skeletons, *ending.unpack(reader.take(ending.size)))
    if not 0 <= frame.seconds < 2**32:
        raise BadPacket("a frame's time is absurd: it is broken, or from another version of NatNet")
    return frame


def split_poses(records: Records) -> tuple[Floats, Floats, Bools]:
    """Positions, unit rotations and which are sound. Others are at the origin, unturned."""
    with np.errstate(invalid="ignore"):  # Corrupt bytes can be a signalling NaN
        values = records["values"].astype(float)
        squared = dot(values[:, 3:], values[:, 3:])
        sound = (np.abs(squared[:, 0] - 1) < 0.1) & (np.abs(values).max(axis=1) < _FARTHEST)
    if not sound.all():
        values[~sound], squared[~sound] = (0, 0, 0, 0, 0, 0, 1), 1
    return values[:, :3], values[:, 3:] / np.sqrt(squared), sound


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0][:_LONGEST_NAME].decode(errors="replace")
