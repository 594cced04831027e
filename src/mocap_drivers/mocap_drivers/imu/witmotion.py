"""WitMotion's 11-byte frames, and the 20-byte frames of its BLE models."""

import math

import numpy as np

from mocap_core.arrays import Floats
from mocap_drivers.imu.framing import (
    GRAVITY,
    INCOMPLETE,
    NOT_A_FRAME,
    Framer,
    Sample,
    from_roll_pitch_yaw,
    from_wxyz,
)

SYNC, SIZE, BLE_SIZE = 0x55, 11, 20
ACCELERATION, GYRO, ANGLES, QUATERNION = 0x51, 0x52, 0x53, 0x59
BLE_MOTION, BLE_REGISTERS = 0x61, 0x71
FULL_SCALE = {
    ACCELERATION: 16 * GRAVITY,
    GYRO: math.radians(2000),
    ANGLES: math.pi,
    QUATERNION: 1.0,
}
"""What 32768 stands for in each type of frame."""

_QUATERNION_REGISTER = b"\x51\x00"
_BLE_HEADERS = (bytes([SYNC, BLE_MOTION]), bytes([SYNC, BLE_REGISTERS]))
_CLEAN_STREAK = 16
_RATE_CODES = {10: 6, 20: 7, 50: 8, 100: 9}


class WitMotion:
    """Gathers a cycle of frames, whose types rise, into one sample."""

    def __init__(self) -> None:
        self.framer = Framer(SYNC, _measure)
        self._cycle: dict[int, Floats] = {}
        self._type = self._closing_type = 0

    def read(self, frame: bytes) -> list[Sample]:
        kind, samples = frame[1], []
        if kind not in FULL_SCALE:
            return []
        if kind <= self._type:
            samples = self._close()
            self._closing_type = self._type
        # A cycle is given out at the type that ended the last one, not a period late.
        if not self._closing_type or kind <= self._closing_type or self._cycle:
            self._cycle[kind] = _words(frame[2:10]) * FULL_SCALE[kind]
        self._type = kind
        return samples + self._close() if kind == self._closing_type else samples

    def _close(self) -> list[Sample]:
        cycle, self._cycle = self._cycle, {}
        vectors = {kind: words[:3] for kind, words in cycle.items()}
        orientation = from_wxyz(cycle[QUATERNION]) if QUATERNION in cycle else None
        if orientation is None and ANGLES in cycle:
            orientation = from_roll_pitch_yaw(vectors[ANGLES])
        return [Sample(orientation, vectors.get(GYRO), vectors.get(ACCELERATION))] if cycle else []


class WitMotionBle:
    def __init__(self) -> None:
        self.framer = Framer(SYNC, _measure_ble)

    def read(self, frame: bytes) -> list[Sample]:
        if frame[1] == BLE_MOTION:
            acceleration, gyro, angles = _words(frame[2:]).reshape(3, 3)
            return [
                Sample(
                    from_roll_pitch_yaw(angles * FULL_SCALE[ANGLES]),
                    gyro * FULL_SCALE[GYRO],
                    acceleration * FULL_SCALE[ACCELERATION],
                )
            ]
        if frame[2:4] != _QUATERNION_REGISTER:
            return []
        orientation = from_wxyz(_words(frame[4:12]))
        return [] if orientation is None else [Sample(orientation)]


def configuration(baud: int) -> list[bytes]:
    """Unlocks, asks for our four frames at the highest rate that `baud` carries, and saves."""
    most_hz = baud / 10 / (SIZE * len(FULL_SCALE))
    rate = max((hz for hz in _RATE_CODES if hz <= most_hz), default=min(_RATE_CODES))
    content = sum(1 << (kind - 0x50) for kind in FULL_SCALE)
    writes = (0x69, 0xB588), (0x02, content), (0x03, _RATE_CODES[rate]), (0x00, 0)
    return [bytes([0xFF, 0xAA, to]) + value.to_bytes(2, "little") for to, value in writes]


def _words(data: bytes) -> Floats:
    fractions: Floats = np.frombuffer(data, "<i2") / 32768
    return fractions


def _measure(buffer: bytes, start: int, streak: int) -> int:
    frame = buffer[start : start + SIZE]
    if len(frame) < SIZE:
        return INCOMPLETE
    return SIZE if frame[1] >> 4 == 5 and sum(frame[:-1]) & 0xFF == frame[-1] else NOT_A_FRAME


def _measure_ble(buffer: bytes, start: int, streak: int) -> int:
    """There is no checksum, so a frame waits for the next one's header unless the line is clean."""
    if len(buffer) < start + BLE_SIZE:
        return INCOMPLETE
    after = buffer[start + BLE_SIZE : start + BLE_SIZE + 2]
    if not buffer.startswith(_BLE_HEADERS, start):
        return NOT_A_FRAME
    if not any(header.startswith(after) for header in _BLE_HEADERS):
        return NOT_A_FRAME
    return BLE_SIZE if len(after) == 2 or streak >= _CLEAN_STREAK else INCOMPLETE
