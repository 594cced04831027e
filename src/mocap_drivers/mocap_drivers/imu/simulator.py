"""A motion as the bytes that sensors strapped to its bones would send."""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Z
from mocap_core.poses import Poses
from mocap_drivers.imu import witmotion, xbus
from mocap_drivers.imu.framing import GRAVITY
from mocap_drivers.imu.mounting import AXES, usual_forward

TILT = math.radians(25)
"""The most that a limb's shape tips a sensor's forward axis up or down."""


class Sensed(NamedTuple):
    """Over any leading axes, such as (samples, sensors)."""

    orientation: Floats
    angular_velocity: Floats
    acceleration: Floats

    def at(self, *index: int) -> "Sensed":
        return Sensed(*(part[index] for part in self))


class Outfit:
    """Sensors with random norths, each rolled anyhow about the axis that points forward.

    `crooked` is the most radians by which that axis is off to one side, which no pose reveals.
    """

    def __init__(
        self, bones: Sequence[str], seed: int = 0, crooked: float = 0.0, compass: bool = False
    ) -> None:
        self._joints = [rig.index(bone) for bone in bones]
        north, aside, tilt, roll = np.random.default_rng(seed).uniform(-1, 1, (4, len(bones)))
        self._norths = quat.about(Z, math.pi * (north[:1] if compass else north))
        square = quat.between(np.array([AXES[usual_forward(bone)] for bone in bones]), X)
        # An arm rolls about x between the two stances, which would turn a tilt into a side error.
        tilt *= [not bone.endswith(("arm", "hand")) for bone in bones]
        angles = np.column_stack([aside * crooked, tilt * TILT, roll * math.pi])
        self._straps = quat.multiply(quat.from_euler("zyx", angles), square)

    def sense(self, poses: Poses, rate: float) -> Sensed:
        """(samples, sensors) for evenly spaced poses. Each sensor moves as its joint does."""
        worn = quat.multiply(poses.rotations[:, self._joints], self._straps)
        ends = (1, 1), (0, 0), (0, 0)
        turns = np.pad(worn, ends, "edge")
        spin = quat.to_rotvec(quat.multiply(turns[2:], quat.inverse(turns[:-2]))) * rate / 2
        path = np.pad(poses.positions[:, self._joints], ends, "reflect", reflect_type="odd")
        force = np.diff(path, 2, axis=0) * rate**2 + GRAVITY * Z
        felt = (quat.rotate(quat.inverse(worn), vectors) for vectors in (spin, force))
        return Sensed(quat.multiply(self._norths, worn), *felt)


def encode(protocol: str, sensed: Sensed, number: int, rate: float) -> bytes:
    """One sensor's sample, the `number`th since it was switched on."""
    wxyz = sensed.orientation[[3, 0, 1, 2]]
    if protocol == "xbus":
        fields = {
            xbus.COUNTER: struct.pack(">H", number % 2**16),
            xbus.TIME: struct.pack(">I", round(number / rate * 10_000) % 2**32),
            xbus.QUATERNION: struct.pack(">4f", *wxyz),
            xbus.ACCELERATION: struct.pack(">3f", *sensed.acceleration),
            xbus.RATE_OF_TURN: struct.pack(">3f", *sensed.angular_velocity),
            xbus.STATUS_WORD: struct.pack(">I", 1 | xbus.ORIENTATION_VALID),
        }
        packets = (struct.pack(">HB", key, len(value)) + value for key, value in fields.items())
        return xbus.message(xbus.DATA, b"".join(packets))
    parts = {witmotion.ACCELERATION: sensed.acceleration, witmotion.GYRO: sensed.angular_velocity}
    if protocol == "witmotion_ble":
        parts[witmotion.ANGLES] = quat.to_euler("zyx", sensed.orientation)[::-1]
        header = bytes([witmotion.SYNC, witmotion.BLE_MOTION])
        return header + b"".join(_words(kind, values) for kind, values in parts.items())
    parts[witmotion.QUATERNION] = wxyz
    frames = (
        bytes([witmotion.SYNC, kind]) + _words(kind, values).ljust(8, b"\0")
        for kind, values in parts.items()
    )
    return b"".join(frame + bytes([sum(frame) & 0xFF]) for frame in frames)


def _words(kind: int, values: Floats) -> bytes:
    words = np.rint(values / witmotion.FULL_SCALE[kind] * 32768)
    return bytes(words.clip(-32768, 32767).astype("<i2").tobytes())
