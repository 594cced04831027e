"""From the poses of VR devices to those of joints."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z
from mocap_core.axes import Axes
from mocap_drivers.headset.settings import HeadsetSettings

XR = Axes(np.array([-Z, -X, Y]))
"""OpenVR, OpenXR and WebXR: x right, y up, -z forward."""

FARTHEST = 100
"""Metres. A device that loses its base stations can fly off, and no play area is this large."""

_HAND_IN_GRIP = quat.from_matrix(np.column_stack([-Z, Y, X]))
"""A right hand in its T-pose, in XR axes: thumb along -Z, arm along +Y, knuckles facing +X."""


class Transform(NamedTuple):
    """A pose in our axes, over any leading axes. `a @ b` is the pose that is `b` seen from `a`."""

    position: Floats
    rotation: Floats

    @classmethod
    def from_xr(cls, position: Floats, rotation: Floats) -> Transform:
        return cls(XR.vectors_in(position), XR.rotations_in(rotation))

    @classmethod
    def from_xr_matrix(cls, matrix: Floats) -> Transform:
        """From OpenVR's (..., 3, 4)."""
        return cls.from_xr(matrix[..., 3], quat.from_matrix(matrix[..., :3]))

    def xr_matrix(self) -> Floats:
        rotation = quat.to_matrix(XR.rotations_out(self.rotation))
        return np.concatenate([rotation, XR.vectors_out(self.position)[..., None]], axis=-1)

    def __matmul__(self, inner: Transform) -> Transform:
        return Transform(
            self.position + quat.rotate(self.rotation, inner.position),
            quat.multiply(self.rotation, inner.rotation),
        )

    def inverse(self) -> Transform:
        back = quat.inverse(self.rotation)
        return Transform(-quat.rotate(back, self.position), back)


RAW_TO_GRIP = Transform.from_xr(0.10 * Z, quat.about(X, np.radians(15)))
"""For a controller whose model is unknown. In SteamVR's models the grip lies 0.10 m behind the raw
pose and is pitched by 20.6 degrees for a Quest 2, and 0.13 m and 15.4 degrees for an Index."""


def joint_offsets(settings: HeadsetSettings) -> dict[str, Transform]:
    """The head as seen from the eyes, and each hand from its grip."""
    turn = quat.multiply(_turn(settings.grip_to_wrist_rotation), _HAND_IN_GRIP)
    right = Transform(
        XR.vectors_in(np.array(settings.grip_to_wrist)),
        quat.multiply(quat.from_matrix(XR.basis), turn),
    )
    return {
        "head": Transform(np.array(settings.eye_to_head), _turn(settings.eye_to_head_rotation)),
        "left_hand": Transform(right.position * (1, -1, 1), right.rotation * (-1, 1, -1, 1)),
        "right_hand": right,
    }


def head_height(settings: HeadsetSettings) -> float:
    """Of the head joint when standing, or 0 if unknown."""
    return settings.height / rig.REST_STATURE * rig.REST_HEAD_HEIGHT


def is_rigid(matrix: Floats) -> bool:
    """Whether OpenVR's (3, 4) is a pose that a device could have."""
    if not np.abs(matrix).max() < FARTHEST:  # A NaN fails too
        return False
    turn = matrix[:, :3]
    return bool(np.abs(turn @ turn.T - np.eye(3)).max() < 0.05 and np.linalg.det(turn) > 0)


def _turn(degrees: Sequence[float]) -> Floats:
    """About the fixed x, then y, then z."""
    return quat.from_euler("zyx", np.radians(degrees[::-1]))
