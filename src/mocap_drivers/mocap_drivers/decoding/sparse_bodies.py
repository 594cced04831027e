"""Bodies from devices whose skeleton has fewer joints than the rig, and back."""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats
from mocap_core.motion_files.rigid import at_ease
from mocap_core.poses import Poses

SPINE, CHEST, UPPER_CHEST = (rig.index(joint) for joint in ("spine", "chest", "upper_chest"))


def fill_in(pose: Poses, known: Bools) -> None:
    """Gives a place to each joint of one body (22,) that is not `known`. The hips must be.

    A lone missing `chest` is inferred, halfway along the one bone that the device has there.
    Other joints are lost, and hang at ease from their parents.
    """
    positions, rotations, confidences = pose.positions, pose.rotations, pose.confidences
    for joint in np.flatnonzero(~known).tolist():
        parent = rig.PARENTS[joint]
        if joint == CHEST and known[SPINE] and known[UPPER_CHEST]:
            positions[joint] = (positions[SPINE] + positions[UPPER_CHEST]) / 2
            rotations[joint] = rotations[SPINE]
            confidences[joint] = min(rig.INFERRED, confidences[SPINE], confidences[UPPER_CHEST])
        else:
            bone = quat.rotate(rotations[parent], rig.REST_OFFSETS[joint])
            positions[joint] = positions[parent] + bone
            rotations[joint] = at_ease(rig.JOINTS[joint], rotations[parent])
            confidences[joint] = rig.LOST


def aim(pose: Poses, joint: int, target: int, offset: Floats) -> None:
    """Turns `joint` until `offset`, in its frame, points at the joint `target`.

    That keeps a bone steady where the body bends at a joint in between.
    """
    rotation = pose.rotations[..., joint, :]
    toward = pose.positions[..., target, :] - pose.positions[..., joint, :]
    turn = quat.between(quat.rotate(rotation, offset), toward)
    pose.rotations[..., joint, :] = quat.multiply(turn, rotation)


def without_chest(poses: Poses) -> Poses:
    """As a device with one rigid bone from `spine` to `upper_chest` would follow these bodies."""
    offsets = poses.offsets()
    bone = offsets[..., CHEST, :] + offsets[..., UPPER_CHEST, :]
    offsets[..., CHEST, :] = offsets[..., UPPER_CHEST, :] = bone / 2
    rotations = poses.rotations.copy()
    aim(Poses(poses.positions, rotations, poses.confidences), SPINE, UPPER_CHEST, bone)
    rotations[..., CHEST, :] = rotations[..., SPINE, :]
    return Poses.from_rotations(poses.position("hips"), rotations, offsets, poses.confidences)
