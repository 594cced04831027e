"""A Motive skeleton as the standard body."""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, cross
from mocap_core.poses import Poses
from mocap_drivers.decoding import sparse_bodies
from mocap_drivers.decoding.gloves import WRISTS, thumb_turns
from mocap_drivers.natnet import bone_names
from mocap_drivers.natnet.hierarchy import Hierarchy
from mocap_drivers.udp import BadPacket

_TRUNK = ("spine", "chest", "upper_chest", "neck", "head")
_THUMB_ENDS = [2, 3, 3]
"""In a hand, whose offset shows the way of each bone of the thumb. The last has no child."""


class Body(NamedTuple):
    pose: Poses
    hands: tuple[Floats, Bools] | None
    """As `gloves.hand_frame` takes them."""


class BodyMap:
    def __init__(self, name: str, hierarchy: Hierarchy) -> None:
        names, self._parents = hierarchy.rig.joints, hierarchy.rig.parents
        found = bone_names.find_joints(names, self._parents)
        if "hips" not in found or not any(joint.startswith(rig.SIDES) for joint in found):
            raise BadPacket(
                f"skeleton {name!r} has no hips and limbs under Motive's, FBX or BVH bone names"
            )
        self._bones = np.array([found.get(joint, 0) for joint in rig.JOINTS])
        self._has_bone = np.array([joint in found for joint in rig.JOINTS])
        fingers = bone_names.find_fingers(names)
        self._hands = np.column_stack([self._bones[WRISTS], fingers]) if fingers else None
        self._unrest = quat.inverse(hierarchy.rest)
        self._leftward, self._upward = self._weights(found)
        trunk = [joint for joint in _TRUNK if joint in found]
        self._spans = [
            (rig.index(low), rig.index(high), [*passed, found[high]])
            for low, high in itertools.pairwise(trunk)
            if (passed := bone_names.between(found[low], found[high], self._parents))
        ]
        """Where one of the rig's bones covers several of a long spine's."""

    def body(self, bones: Poses, sound: Bools) -> Body | None:
        """None if the hips have no pose."""
        known = sound[self._bones] & self._has_bone
        if not known[0]:
            return None
        rotations = quat.multiply(bones.rotations, self._unrest)
        offsets = kinematics.offsets_of(bones.positions, rotations, self._parents)
        offsets[~(sound & sound[self._parents,])] = 0
        turn = _rest_turn(
            _nearest_axis(self._leftward @ offsets), _nearest_axis(self._upward @ offsets)
        )
        if turn is not None:
            rotations, offsets = (
                quat.multiply(rotations, turn),
                quat.rotate(quat.inverse(turn), offsets),
            )
        pose = Poses(bones.positions, rotations, bones.confidences)[self._bones]
        for joint, target, span in self._spans:
            if sound[span].all():
                sparse_bodies.aim(pose, joint, target, offsets[span].sum(axis=0))
        sparse_bodies.fill_in(pose, known)
        if self._hands is None:
            return Body(pose, None)
        measured = bones.confidences[self._hands].min(axis=-1) > rig.LOST
        turns = thumb_turns(offsets[self._hands[:, _THUMB_ENDS]])
        return Body(pose, (quat.multiply(rotations[self._hands], turns), measured))

    def _weights(self, found: dict[str, int]) -> Floats:
        """(2, bones) sums of offsets that point to the skeleton's left and up, when at rest."""
        weights = np.zeros((2, len(self._parents)))
        for joint, bone in found.items():
            side = joint.startswith("left") - joint.startswith("right")
            weights[:, bone] = side, (joint in _TRUNK) - joint.endswith(("lower_leg", "foot"))
        return weights


def _nearest_axis(vector: Floats) -> tuple[int, float]:
    axis = int(np.abs(vector).argmax())
    return axis, float(np.sign(vector[axis]))


@functools.cache
def _rest_turn(left: tuple[int, float], up: tuple[int, float]) -> Floats | None:
    """From our T-pose to one with these axes to its left and above it; None for no turn.

    It is measured, since Motive's T-pose faces +z with y up, and is undocumented with z up.
    """
    y, z = (np.eye(3)[axis] * sign for axis, sign in (left, up))
    matrix = np.column_stack([cross(y, z), y, z])
    is_turn = np.linalg.det(matrix) > 0 and np.trace(matrix) < 3
    return quat.from_matrix(matrix) if is_turn else None
