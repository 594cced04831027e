"""The binary messages that carry a name: voice, pictures, hands, faces and props' moves."""

import math
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import fingers, quat
from mocap_core.arrays import Floats
from mocap_relay.protocol import (
    MAX_NAME_LENGTH,
    TICKS_PER_SECOND,
    Kind,
    Malformed,
    time_of,
    to_ticks,
)
from mocap_relay.upstream import MAX_AGE_S, MAX_DISTANCE_M

FINGER_STEP = 0.025
QUIETEST = 127
MAX_NAME_BYTES = 4 * MAX_NAME_LENGTH
_HEADER = struct.Struct("<B6sH")
_MOVE = struct.Struct("<8f")

Hands = tuple[Floats | None, Floats | None]
"""The left and the right, each (15, 4) if it is known; see `mocap_msgs/Hands`."""


class Named(NamedTuple):
    kind: int
    time: float
    """Of capture, in seconds on the gateway's clock."""
    name: str
    content: bytes

    def to_bytes(self) -> bytes:
        name, ticks = self.name.encode(), to_ticks(self.time).to_bytes(6, "little")
        return _HEADER.pack(self.kind, ticks, len(name)) + name + self.content

    @classmethod
    def from_bytes(cls, message: bytes) -> "Named":
        end = _HEADER.size + int.from_bytes(message[7:9], "little")
        if len(message) < end:
            raise Malformed("a named message ends early")
        if end > _HEADER.size + MAX_NAME_BYTES:
            raise Malformed(f"a name may have at most {MAX_NAME_BYTES} bytes")
        name = message[_HEADER.size : end].decode(errors="replace")
        return cls(message[0], time_of(message) / TICKS_PER_SECOND, name, message[end:])

    def clamped(self, now: float) -> "Named":
        return self._replace(time=min(max(self.time, now - MAX_AGE_S), now))


class Move(NamedTuple):
    """Where its holder puts a prop."""

    position: Sequence[float]
    rotation: Sequence[float]
    size: float

    def to_bytes(self) -> bytes:
        return _MOVE.pack(*self.position, *self.rotation, self.size)

    @classmethod
    def from_bytes(cls, content: bytes) -> "Move":
        if len(content) != _MOVE.size:
            raise Malformed("a prop's move has eight numbers")
        numbers = _MOVE.unpack(content)
        move = cls(numbers[:3], numbers[3:7], numbers[7])
        if not all(abs(number) <= MAX_DISTANCE_M for number in numbers) or move.size < 0:
            raise Malformed("a prop's move has a NaN or a number out of range")
        if abs(math.hypot(*move.rotation) - 1) > 0.01:
            raise Malformed("a prop's move has a rotation not of length 1")
        return move


def voice(time: float, name: str, level: int, opus: bytes) -> Named:
    return Named(Kind.VOICE, time, name, bytes([min(level, QUIETEST)]) + opus)


def pack_hands(hands: Hands) -> bytes:
    sides = sum(1 << side for side, hand in enumerate(hands) if hand is not None)
    turns = (quat.to_rotvec(hand) / FINGER_STEP for hand in hands if hand is not None)
    return bytes([sides]) + b"".join(np.rint(each).astype(np.int8).tobytes() for each in turns)


def unpack_hands(content: bytes) -> Hands:
    known = [bool(content and content[0] >> side & 1) for side in range(2)]
    if len(content) != 1 + sum(known) * 3 * fingers.COUNT:
        raise Malformed("a hands message has the wrong length")
    turns = np.frombuffer(content, np.int8, offset=1).reshape(-1, fingers.COUNT, 3)
    hands = iter(quat.from_rotvec(turns * FINGER_STEP))
    left, right = (next(hands) if there else None for there in known)
    return left, right


def pack_face(weights: Mapping[int, float]) -> bytes:
    """`weights` are by their index in the `shapes` fact."""
    steps = ((index, round(255 * min(max(weight, 0), 1))) for index, weight in weights.items())
    return bytes(number for pair in steps if pair[1] for number in pair)


def unpack_face(content: bytes, shapes: Sequence[str]) -> dict[str, float]:
    if len(content) % 2:
        raise Malformed("a face message has the wrong length")
    pairs = zip(content[::2], content[1::2], strict=True)
    return {shapes[index]: step / 255 for index, step in pairs if index < len(shapes)}
