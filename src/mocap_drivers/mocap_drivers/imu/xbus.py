"""Xsens MTi sensors: Xbus frames, and the MTData2 message in them."""

import math
import struct
from collections.abc import Mapping

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, Z
from mocap_drivers.imu.framing import (
    INCOMPLETE,
    NOT_A_FRAME,
    Framer,
    Sample,
    from_roll_pitch_yaw,
    from_wxyz,
)
from mocap_drivers.udp import BadPacket

HEADER = b"\xfa\xff"
GO_TO_MEASUREMENT, GO_TO_CONFIG, DATA, ERROR, SET_OUTPUTS = 0x10, 0x30, 0x36, 0x42, 0xC0
COUNTER, TIME, STATUS_BYTE, STATUS_WORD = 0x1020, 0x1060, 0xE010, 0xE020
QUATERNION, MATRIX, EULER = 0x2010, 0x2020, 0x2030
ACCELERATION, FREE_ACCELERATION, RATE_OF_TURN, MAGNETIC_FIELD = 0x4020, 0x4030, 0x8020, 0xC020
ORIENTATION_VALID = 0x02
EVERY_MESSAGE = 0xFFFF

_EXTENDED, _LONGEST = 0xFF, 2048
_WHOLE_SIZES = {COUNTER: 2, TIME: 4, STATUS_BYTE: 1, STATUS_WORD: 4}
_REAL_COUNTS = {QUATERNION: 4, MATRIX: 9} | dict.fromkeys(
    (EULER, ACCELERATION, FREE_ACCELERATION, RATE_OF_TURN, MAGNETIC_FIELD), 3
)
_REAL_SIZES = (4, 4, 6, 8)
_FIXED_16_32 = np.dtype([("fraction", ">u4"), ("whole", ">i2")])
_TO_EAST_NORTH_UP = {
    0x4: quat.about(np.array([1, 1, 0]) / math.sqrt(2), math.pi),  # From north-east-down
    0x8: quat.about(Z, math.pi / 2),  # From north-west-up
}
_LARGEST = 1e6
_CONFIGURED_BYTES = 73
"""Of a message with the outputs that `configuration` asks for."""


class Xbus:
    def __init__(self) -> None:
        self.framer = framer()

    def read(self, frame: bytes) -> list[Sample]:
        if frame[2] == ERROR:
            raise BadPacket(f"it reports Xbus error 0x{payload(frame)[:1].hex()}")
        if frame[2] != DATA:
            return []
        wholes, reals, world = fields(payload(frame))
        orientation = _orientation(reals)
        if orientation is not None and world in _TO_EAST_NORTH_UP:
            orientation = quat.multiply(_TO_EAST_NORTH_UP[world], orientation)
        status = wholes.get(STATUS_WORD, wholes.get(STATUS_BYTE, ORIENTATION_VALID))
        doubted = orientation is not None and not status & ORIENTATION_VALID
        motion = orientation, reals.get(RATE_OF_TURN), reals.get(ACCELERATION)
        return [Sample(*motion, wholes.get(COUNTER), wholes.get(TIME), doubted)]


def framer() -> Framer:
    return Framer(HEADER[0], _measure)


def message(identifier: int, data: bytes = b"") -> bytes:
    size = bytes([len(data)]) if len(data) < _EXTENDED else struct.pack(">BH", _EXTENDED, len(data))
    frame = HEADER + bytes([identifier]) + size + data
    return frame + bytes([-sum(frame[1:]) & 0xFF])


def payload(frame: bytes) -> bytes:
    return frame[6 if frame[3] == _EXTENDED else 4 : -1]


def set_outputs(rates: Mapping[int, int]) -> bytes:
    return message(SET_OUTPUTS, b"".join(struct.pack(">HH", *pair) for pair in rates.items()))


def configuration(baud: int) -> list[bytes]:
    """Each is answered with an identifier one higher. The rate is the highest that fits."""
    most_hz = baud / 10 / _CONFIGURED_BYTES
    rate = max(hz for hz in (1, 5, 10, 25, 50, 100) if hz <= max(most_hz, 1))
    outputs = dict.fromkeys((COUNTER, TIME), EVERY_MESSAGE)
    outputs |= dict.fromkeys((QUATERNION, ACCELERATION, RATE_OF_TURN), rate)
    outputs[STATUS_WORD] = EVERY_MESSAGE
    return [message(GO_TO_CONFIG), set_outputs(outputs), message(GO_TO_MEASUREMENT)]


def fields(data: bytes) -> tuple[dict[int, int], dict[int, Floats], int]:
    """MTData2's whole and real values by identifier, and the orientation's world-frame bits."""
    wholes, reals, world, start = {}, {}, 0, 0
    while start < len(data):
        if start + 3 > len(data) or start + 3 + data[start + 2] > len(data):
            raise BadPacket("an MTData2 message is cut short")
        identifier, size = struct.unpack_from(">HB", data, start)
        value, kind = data[start + 3 : start + 3 + size], identifier & 0xFFF0
        start += 3 + size
        if _WHOLE_SIZES.get(identifier) == size:
            wholes[identifier] = int.from_bytes(value, "big")
        elif kind in _REAL_COUNTS:
            if size != _REAL_COUNTS[kind] * _REAL_SIZES[identifier & 3]:
                raise BadPacket(f"MTData2 field {identifier:04X} has the wrong size, {size}")
            reals[kind] = _reals(value, identifier & 3)
            if not np.abs(reals[kind]).max() < _LARGEST:
                raise BadPacket(f"MTData2 field {identifier:04X} holds an impossible number")
            if kind in (QUATERNION, MATRIX, EULER):
                world = identifier & 0xC
    return wholes, reals, world


def _reals(data: bytes, form: int) -> Floats:
    if form == 1:
        return np.array(np.frombuffer(data, ">i4") / 2**20)
    if form == 2:
        parts = np.frombuffer(data, _FIXED_16_32)
        values: Floats = parts["whole"] + parts["fraction"] / 2**32
        return values
    return np.array(struct.unpack(f">{len(data) // 8}d" if form else f">{len(data) // 4}f", data))


def _orientation(reals: Mapping[int, Floats]) -> Floats | None:
    if QUATERNION in reals:
        return from_wxyz(reals[QUATERNION])
    if MATRIX in reals:
        matrix = reals[MATRIX].reshape(3, 3).T
        return quat.from_matrix(matrix) if abs(np.linalg.det(matrix) - 1) < 0.1 else None
    return from_roll_pitch_yaw(np.radians(reals[EULER])) if EULER in reals else None


def _measure(buffer: bytes, start: int, streak: int) -> int:
    head = buffer[start : start + 6]
    if not HEADER.startswith(head[:2]):
        return NOT_A_FRAME
    if len(head) < 4 or (head[3] == _EXTENDED and len(head) < 6):
        return INCOMPLETE
    size = head[3] + 5
    if head[3] == _EXTENDED:
        length = int.from_bytes(head[4:], "big")
        if not _EXTENDED <= length <= _LONGEST:
            return NOT_A_FRAME
        size = length + 7
    if start + size > len(buffer):
        return INCOMPLETE
    return NOT_A_FRAME if sum(buffer[start + 1 : start + size]) & 0xFF else size
