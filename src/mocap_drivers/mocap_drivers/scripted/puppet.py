"""An upper body posed by a few numbers, so that head and hands always belong to one person.

Lengths are those of the rig's 1.75 m adult, in metres. Angles are in degrees.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, unit
from mocap_core.poses import Poses

_REST = Poses.t_pose()
_SHOULDER = _REST.position("left_upper_arm") * Y
_UPPER_ARM, _FOREARM = (rig.REST_OFFSETS[rig.index(j), 1] for j in ("left_lower_arm", "left_hand"))
_HIPS = _REST.position("hips")
_BACK = _REST.position("left_upper_arm") * Z - _HIPS
_NECK = _REST.position("head") - _HIPS - _BACK
_ELBOW_WHEN_REACHING_FORWARD = np.array([0.0, 0.35, -1.0])
_MIRROR_POINT, _MIRROR_ROTATION = np.array([1, -1, 1]), np.array([-1, 1, -1, 1])


class Hand(NamedTuple):
    """A wrist, from the point between the shoulders. The same numbers suit either side."""

    forward: float
    out: float
    up: float
    roll: float = 0.0
    """0 is a handshake; 90 turns that palm down, and -90 up."""
    flex: float = 0.0
    """Toward the palm."""


HANGING = Hand(0.06, 0.23, -0.535, 10, 5)

STANDING: Mapping[str, float | Hand] = {
    "x": 0.0,
    "y": 0.0,
    "rise": 0.0,  # Of the hips above their standing height
    "facing": 0.0,  # Of the hips, to the left
    "twist": 0.0,  # Of the shoulders on the hips, to the left
    "lean": 0.0,  # Forward
    "tilt": 0.0,  # To the right
    "look": 0.0,  # To the left of `facing`
    "nod": 0.0,  # Below the horizon
    "left": HANGING,
    "right": HANGING,
}
"""Every control, at rest."""


def pose(controls: Mapping[str, Floats], scale: float) -> Poses:
    """Head and hands (frames, 22) from controls (frames,), or (frames, 5) for a hand."""
    facing, twist, lean, tilt, look, nod = (
        np.radians(controls[name]) for name in ("facing", "twist", "lean", "tilt", "look", "nod")
    )
    heading, shoulders = quat.about(Z, facing), quat.about(Z, facing + twist)
    trunk = quat.from_euler("zyx", np.stack([facing, lean, tilt], axis=-1))
    hips = _HIPS + np.stack([controls["x"], controls["y"], controls["rise"]], axis=-1)
    # The hips go back as the trunk goes forward, which keeps the weight over the feet.
    hips -= quat.rotate(heading, X) * 0.25 * np.sin(lean)[:, None]
    chest = hips + quat.rotate(trunk, _BACK)
    head = quat.from_euler("zyx", np.stack([facing + look, nod, tilt / 2], axis=-1))

    poses = Poses.lost(len(facing))

    def put(joint: str, position: Floats, rotation: Floats) -> None:
        poses.position(joint)[:] = position * scale
        poses.rotation(joint)[:] = rotation
        poses.confidence(joint)[:] = rig.MEASURED

    put("head", chest + quat.rotate(quat.slerp(trunk, head, 0.5), _NECK), head)
    for side in rig.SIDES:
        wrist, turn = _left_arm(controls[side])
        if side == "right":
            wrist, turn = wrist * _MIRROR_POINT, turn * _MIRROR_ROTATION
        put(f"{side}_hand", chest + quat.rotate(shoulders, wrist), quat.multiply(shoulders, turn))
    return poses


def _left_arm(hand: Floats) -> tuple[Floats, Floats]:
    """The wrist, kept within reach, and a hand that continues its forearm."""
    reach = hand[:, :3] - _SHOULDER
    pole = quat.rotate(quat.between(X, reach), _ELBOW_WHEN_REACHING_FORWARD)
    elbow, wrist = kinematics.two_bone(_SHOULDER, hand[:, :3], pole, _UPPER_ARM, _FOREARM)
    along, hinge = unit(wrist - elbow), unit(cross(reach, pole))
    forearm = quat.from_matrix(np.stack([cross(along, hinge), along, hinge], axis=-1))
    return wrist, quat.multiply(forearm, quat.from_euler("yx", np.radians(hand[:, 3:] * [1, -1])))
