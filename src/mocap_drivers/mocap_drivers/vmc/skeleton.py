"""An avatar's chain of local poses, as the rig's body and fingers."""

from collections.abc import Mapping

import numpy as np

from mocap_core import avatar, fingers, kinematics, quat, rig
from mocap_core.arrays import Floats, Z
from mocap_core.motion_files.rigid import at_ease
from mocap_core.poses import Poses
from mocap_drivers.capture import NativeRig
from mocap_drivers.vmc import protocol
from mocap_drivers.vmc.protocol import BONES, FINGERS, HANDS, Pose

NATIVE_RIG = NativeRig("unity55", BONES, protocol.PARENTS)

_BRIDGED = [rig.index(joint) for joint in ("left_shoulder", "right_shoulder")]
_BRIDGED += [rig.index(joint) for joint in ("neck", "upper_chest", "chest")]
"""Bones that an avatar may lack between two that it has, children first."""
_OPTIONAL = [*_BRIDGED, rig.index("left_toes"), rig.index("right_toes")]
REQUIRED = {BONES[joint] for joint in range(rig.COUNT) if joint not in _OPTIONAL}

_FINGER_PARENTS = np.reshape(protocol.PARENTS[FINGERS], (2, fingers.COUNT))
_FINGER_SHAPE = (2, fingers.COUNT, 4)
_LOWEST_JOINT = float(Poses.t_pose().positions[:, 2].min())
_ON_THE_FLOOR = 0.3
"""Metres. A root that is any higher stands in for the hips."""


class Skeleton:
    """One frame. A bone that was not sent is identity, at no offset."""

    def __init__(self, root: Pose, bones: Mapping[str, Pose]) -> None:
        self._sent = np.array([name in bones for name in BONES])
        poses = [bones.get(name, protocol.IDENTITY) for name in BONES]
        self._offsets, self._local = protocol.poses_in(poses)
        origin, turn = protocol.poses_in(root)
        self._floats = not self._offsets[0].any() and origin[2] < _ON_THE_FLOOR
        self._local[0] = quat.multiply(turn, self._local[0])
        self.bones = avatar.Bones(
            origin + quat.rotate(turn, self._offsets[0]),
            kinematics.to_world(self._local[: rig.COUNT]),
            self._bridged(),
            self._sent[: rig.COUNT],
        )

    def body(self, rest: Floats) -> Poses:
        """(22,)."""
        rotations, offsets = avatar.on_rig(self.bones, rest)
        confidences = np.where(self.bones.sent, rig.MEASURED, rig.LOST)
        for joint in np.flatnonzero(~self.bones.sent[1:]) + 1:
            parent = rig.PARENTS[joint]
            rotations[joint] = at_ease(rig.JOINTS[joint], rotations[parent])
            if joint in _OPTIONAL:
                confidences[joint] = min(confidences[parent], rig.INFERRED)
        poses = Poses.from_rotations(self.bones.hips, rotations, offsets, confidences)
        if self._floats:  # Nothing says how high the hips are, so the body stands on the floor.
            poses.positions[:] += (_LOWEST_JOINT - poses.positions[:, 2].min()) * Z
        return poses

    def fingers_from_wrists(self) -> Floats:
        """(2, 15, 4) each finger bone's rotation in its hand's axes."""
        chains = self._local[FINGERS].reshape(-1, 3, 4)
        return kinematics.to_world(chains, (-1, 0, 1)).reshape(_FINGER_SHAPE)

    def hands(self, rest: Floats, flat: Floats | None) -> tuple[Floats, Floats]:
        """Rotations and confidences as in a `HandFrame`, for one performer.

        `flat` is `fingers_from_wrists` of flat hands. Without it, fingers have their hand's axes.
        """
        rests = np.repeat(rest[HANDS, None], fingers.COUNT, axis=1)
        if flat is not None:
            rests = quat.multiply(rests, flat)
        above = np.vstack([rest, *rests])[_FINGER_PARENTS]
        local = self._local[FINGERS].reshape(_FINGER_SHAPE)
        rotations = quat.multiply(quat.multiply(above, local), quat.inverse(rests))
        sent = self._sent[FINGERS].reshape(2, -1)
        confidences = np.where(sent.any(axis=1), rig.MEASURED, rig.LOST)
        return np.where(sent[..., None], rotations, quat.IDENTITY), confidences

    def native(self) -> Poses:
        """(55,) in the world, with the avatar's own rest rotations."""
        rotations = kinematics.to_world(self._local, protocol.PARENTS)
        positions = kinematics.forward(self.bones.hips, rotations, self._offsets, protocol.PARENTS)
        return Poses(positions, rotations, self._sent * rig.MEASURED)

    def _bridged(self) -> Floats:
        """Puts each missing bone halfway to its children, which stay where they are."""
        offsets = self._offsets[: rig.COUNT].copy()
        offsets[0] = 0
        for joint in _BRIDGED:
            children = [j for j, parent in enumerate(rig.PARENTS) if parent == joint]
            children = [child for child in children if offsets[child].any()]
            if children and not self._sent[joint]:
                offsets[joint] = offsets[children].mean(axis=0) / 2
                offsets[children] -= offsets[joint]
        return offsets
