"""Finds how each of a source's joints is turned when the body stands in the rig's T-pose.

Each result is (22, 4). A source joint's world rotation times its row is the rig's rotation.
"""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, dot, unit
from mocap_core.motion_files.roles import LIMB_JOINTS, TRUNK
from mocap_core.motion_files.space import AXES, axis_name, upward
from mocap_core.poses import Poses

OUTWARD = {"left": Y, "right": -Y}


def body_axes(pose: Poses) -> Floats:
    """The rotation from our axes to those of a standing body, given as one frame."""
    up = snapped(upward(pose)[0], 20)
    return aligning(Z, up, Y, snapped(leftward(pose, ("upper_leg", "upper_arm"))[0], 3))


def is_standing(pose: Poses) -> bool:
    """Whether one frame is a T-, A- or I-pose, rather than bones laid along their own axes."""
    at = quat.rotate(quat.inverse(body_axes(pose)), pose.positions[0] - pose.positions[0, 0])
    known = pose.confidences[0] > rig.LOST
    bones = unit(at - at[list(rig.PARENTS)])

    def bone(joint: str) -> Floats | None:
        return bones[rig.index(joint)] if known[rig.index(joint)] else None

    for part in ("lower_leg", "foot", "toes", "lower_arm", "hand"):
        left, right = bone(f"left_{part}"), bone(f"right_{part}")
        if left is not None and right is not None and left @ (right * [1, -1, 1]) < 0.95:
            return False
        for side, direction in (("left", left), ("right", right)):
            if direction is None:
                continue
            if part in ("lower_leg", "foot"):
                sound = direction[2] < -0.85
            elif part == "toes":
                sound = direction[0] > 0.3
            else:
                sound = direction[2] < 0.4 and direction @ OUTWARD[side] > -0.2
            if not sound:
                return False
    return all(direction[2] > 0.5 for direction in map(bone, TRUNK[2:]) if direction is not None)


def from_pose(pose: Poses) -> Floats:
    """From one frame of a standing body: its limbs are swung straight out and straight down."""
    axes = body_axes(pose)
    at = quat.rotate(quat.inverse(axes), pose.positions[0])
    known = pose.confidences[0] > rig.LOST
    swings = quat.identity(rig.COUNT)
    for side in rig.SIDES:
        for kind, direction in (("arm", OUTWARD[side]), ("leg", -Z)):
            upper, middle, end = (rig.index(f"{side}_{part}") for part in LIMB_JOINTS[kind])
            swing = quat.IDENTITY
            for joint, child in ((upper, middle), (middle, end)):
                if known[child]:
                    further = quat.between(quat.rotate(swing, direction), at[child] - at[joint])
                    swing = quat.multiply(further, swing)
                swings[joint] = swings[child] = swing
        foot, toes = rig.index(f"{side}_foot"), rig.index(f"{side}_toes")
        toward_toes = unit(at[toes] - at[foot]) if known[toes] else X
        swings[foot] = swings[toes] = _foot_swing(toward_toes, swings[foot])
    return quat.multiply(quat.inverse(pose.rotations[0]), quat.multiply(axes, swings))


def _foot_swing(toward_toes: Floats, shin: Floats) -> Floats:
    """A splayed leg may take its foot along, as CMU's does, or leave it flat on the floor."""
    if abs(quat.rotate(quat.inverse(shin), toward_toes)[1]) < 0.25 * abs(toward_toes[1]):
        return shin
    return quat.between(X, toward_toes * [1, 1, 0]) if toward_toes[0] > 0 else quat.IDENTITY


def leftward(poses: Poses, parts: tuple[str, ...]) -> Floats:
    """(frames, 3) across the first of these pairs of joints that the body has."""

    def has(joint: str) -> bool:
        return bool(poses.confidence(joint)[0] > rig.LOST)

    for part in parts:
        if has(f"left_{part}") and has(f"right_{part}"):
            return unit(poses.position(f"left_{part}") - poses.position(f"right_{part}"))
    for part in parts:
        for side, outward in OUTWARD.items():
            if has(f"{side}_{part}"):
                away = poses.position(f"{side}_{part}") - poses.position("hips")
                return unit(away - upward(poses) * dot(away, upward(poses))) * float(outward[1])
    return np.tile(X, (len(poses), 1))


def snapped(direction: Floats, degrees: float) -> Floats:
    """The nearest axis, if it is within `degrees`."""
    axis = AXES[axis_name(direction)]
    return axis if axis @ direction > np.cos(np.radians(degrees)) else direction


def aligning(first: Floats, first_to: Floats, second: Floats, second_to: Floats) -> Floats:
    """The rotation that takes `first` to `first_to`, and `second` nearest to `second_to`."""
    swing = quat.between(first, first_to)
    axis, swung = quat.rotate(swing, first), quat.rotate(swing, second)
    twist = np.arctan2(cross(swung, second_to) @ axis, swung @ second_to)
    return quat.multiply(quat.about(axis, twist), swing)
