"""State messages back to poses."""

from typing import Any, NamedTuple

import numpy as np

from mocap_core.arrays import Bools, Ints
from mocap_core.poses import Poses
from mocap_relay.codec import geometry, layout
from mocap_relay.codec.compiling import array, helper, kernel
from mocap_relay.codec.layout import JOINTS, WIDTHS, Bytes, Table
from mocap_relay.protocol import MAX_SLOTS, Kind, Malformed, time_of

_KNOWN = np.dtype(
    [
        ("confidences", "i8"),
        ("triples", "i4", (JOINTS + 1, 3)),
        ("bones", "i2", (JOINTS, 3)),
        ("started", "?"),
    ],
    align=True,
)
_RECORD = np.dtype(
    [
        *(("slot", "i8"), ("stamp", "i8"), ("flags", "i8")),
        *(("pose", "f4", (JOINTS, 7)), ("confidences", "f4", (JOINTS,))),
    ],
    align=True,
)
_SMALLEST_RECORD_BYTES = 3
_LOW_BIT_OF_EACH_CONFIDENCE = int("01" * 24, 2)

_OK, _WRONG_LENGTH, _BAD_VALUE, _NO_KEYFRAME = range(4)
_CAUSES = {
    _WRONG_LENGTH: "has the wrong length",
    _BAD_VALUE: "has a slot, mask, flag or confidence out of range",
    _NO_KEYFRAME: "changes a slot that has had no keyframe",
}


class Records(NamedTuple):
    """The records of one message. An object's pose is that of joint 0."""

    time: int
    """When the message was sent, in ticks."""
    slots: Ints
    stamps: Ints
    """Capture times, in ticks."""
    cuts: Bools
    predicted: Bools
    poses: Poses


class Decoder:
    """Decodes the state messages of one connection, in order."""

    def __init__(self) -> None:
        self._known = np.zeros(MAX_SLOTS, _KNOWN)

    def forget(self, slot: int) -> None:
        self._known[slot] = 0

    def decode(self, message: bytes) -> Records:
        """Raises `Malformed`, after which this decoder is of no more use."""
        count = int.from_bytes(message[7:9], "little")
        if len(message) < layout.HEADER_BYTES + count * _SMALLEST_RECORD_BYTES:
            raise Malformed(f"a state message {_CAUSES[_WRONG_LENGTH]}")
        if message[0] not in (Kind.STATE, Kind.MASKED_STATE):
            raise Malformed(f"a message of kind {message[0]} is not state")
        records = np.zeros(count, _RECORD)
        if fault := _decode(np.frombuffer(message, np.uint8), self._known, records):
            raise Malformed(f"a state message {_CAUSES[fault]}")
        pose, flags = records["pose"], records["flags"]
        return Records(
            time_of(message),
            records["slot"].copy(),
            records["stamp"].copy(),
            flags & layout.CUT != 0,
            flags & layout.PREDICTED != 0,
            Poses(pose[..., :3], pose[..., 3:], records["confidences"]),
        )


@helper
def _take(data: Bytes, at: int, width: int) -> tuple[int, int]:
    """`width` bits from bit `at`, and the next bit's index. Past the end it reads zeros."""
    value = 0
    for index in range(at >> 3, min((at + width + 7) >> 3, len(data))):
        byte: Any = np.int64(data[index])  # int() would leave it unsigned in numba
        value |= byte << 8 * (index - (at >> 3))
    return value >> (at & 7) & (1 << width) - 1, at + width


@helper
def _take_signed(data: Bytes, at: int, width: int) -> tuple[int, int]:
    value, at = _take(data, at, width)
    return value - (value << 1 & 1 << width), at


@helper
def _take_varint(data: Bytes, at: int) -> tuple[int, int]:
    """The value is -1 if it is too long."""
    value = 0
    for index in range(4):
        byte, at = _take(data, at, 8)
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at
    return -1, at


@helper
def _take_triples(data: Bytes, at: int, triples: Any, key: bool, mask: int) -> int:
    for row in range(JOINTS + 1):
        width = 0
        if (mask << 1 | 1) >> row & 1:
            code, at = _take(data, at, 3)
            width = WIDTHS[code]
        for axis in range(3):
            change, at = _take_signed(data, at, width)
            triples[row, axis] = change if key else triples[row, axis] + change
    return at + 7 & ~7


@kernel(array(np.uint8, readonly=True), array(_KNOWN), array(_RECORD))
def _decode(data: Bytes, known: Table, records: Table) -> int:
    time, _ = _take(data, 8, 48)
    mask, at, age = layout.ALL_JOINTS, 8 * layout.HEADER_BYTES, 0
    if data[0] == Kind.MASKED_STATE.value:
        mask, at = _take(data, at, 24)
    if mask > layout.ALL_JOINTS or not mask & 1:
        return _BAD_VALUE
    for index in range(len(records)):
        number, at = _take_varint(data, at)
        flags, at = _take(data, at, 8)
        if flags & layout.AGE:
            age, at = _take_varint(data, at)
        if not 0 <= number < MAX_SLOTS or flags & 0x80 or age < 0:
            return _BAD_VALUE
        slot, record, key = known[number], records[index], flags & layout.KEY != 0
        if not (key or slot["started"]):
            return _NO_KEYFRAME
        slot["started"] = True
        if flags & layout.BONES:
            changed, at = _take(data, at, 24)
            if changed > layout.ALL_JOINTS:
                return _BAD_VALUE
            for joint in range(JOINTS):
                for axis in range(3 * (changed >> joint & 1)):
                    slot["bones"][joint, axis], at = _take_signed(data, at, 16)
        if flags & layout.CONFIDENCES:
            levels, at = _take(data, at, 48)
            if levels & levels >> 1 & _LOW_BIT_OF_EACH_CONFIDENCE:
                return _BAD_VALUE
            slot["confidences"] = levels
        rigid = flags & layout.RIGID
        joints = 1 if rigid else mask
        at = _take_triples(data, at, slot["triples"], key, joints)
        if at > 8 * len(data):
            return _WRONG_LENGTH

        record["slot"], record["stamp"], record["flags"] = number, time - age, flags
        levels = 2 if rigid else slot["confidences"]
        for joint in range(JOINTS):
            geometry.decode_joint(slot["triples"], slot["bones"], joint, record["pose"])
            record["confidences"][joint] = (levels >> 2 * joint & 3) * (joints >> joint & 1) / 2
    return _OK if at == 8 * len(data) else _WRONG_LENGTH
