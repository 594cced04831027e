"""Fits bones of fixed length to joints that may drift, and fills in the lost ones."""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Z, length, unit
from mocap_core.poses import Poses

_ARM_DROP = {"left_upper_arm": np.radians(-80), "right_upper_arm": np.radians(80)}


def fit_rigid(targets: Poses, scale: float) -> Poses:
    """Poses (frames, 22) with constant offsets. Lost bones are an average adult's times `scale`.

    A source may bend between two of the rig's joints. So each bone is aimed, from where it really
    starts, at where it should end: errors stay along the bone and do not add up down a limb.
    """
    known = targets.confidences[0] > rig.LOST
    positions, rotations = targets.positions.copy(), targets.rotations.copy()
    for joint, parent in enumerate(rig.PARENTS[1:], start=1):
        if known[joint]:
            bone = targets.positions[:, joint] - positions[:, parent]
            local = quat.rotate(quat.inverse(rotations[:, parent]), bone)
            offset = np.median(local, axis=0)
            if rig.PARENTS.count(parent) == 1:
                offset = unit(offset) * np.median(length(bone))
                rotations[:, parent] = quat.multiply(
                    rotations[:, parent], quat.between(offset, local)
                )
        else:
            offset = rig.REST_OFFSETS[joint] * scale
            rotations[:, joint] = at_ease(rig.JOINTS[joint], rotations[:, parent])
        positions[:, joint] = positions[:, parent] + quat.rotate(rotations[:, parent], offset)
    for joint in range(rig.COUNT):
        rotations[:, joint] = _continuous(unit(rotations[:, joint]))
    return Poses(positions, rotations, targets.confidences)


def at_ease(joint: str, parent: Floats) -> Floats:
    """A lost joint's rotation: arms hang by the sides and legs hang plumb."""
    if joint in _ARM_DROP:
        return quat.multiply(parent, quat.about(X, _ARM_DROP[joint]))
    return quat.about(Z, quat.yaw(parent)) if joint.endswith("upper_leg") else parent


def _continuous(rotations: Floats) -> Floats:
    """The same rotations with no change of sign between frames, so that columns plot smoothly."""
    previous = np.concatenate([quat.identity(1), rotations[:-1]])
    flips = np.where((rotations * previous).sum(axis=-1, keepdims=True) < 0, -1.0, 1.0)
    steady: Floats = rotations * np.cumprod(flips, axis=0)
    return steady
