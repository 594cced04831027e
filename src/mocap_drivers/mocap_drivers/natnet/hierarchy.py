"""A skeleton's bones in each frame, as world poses."""

import zlib

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Ints, length
from mocap_core.axes import Axes
from mocap_core.poses import Poses
from mocap_drivers.capture import NativeRig
from mocap_drivers.natnet import protocol
from mocap_drivers.natnet.bone_names import bare
from mocap_drivers.natnet.definitions import SkeletonDefinition
from mocap_drivers.natnet.protocol import Records
from mocap_drivers.udp import BadPacket

MOST_BONES = 200
"""NatNet's own limit."""
_BONE = (1 << protocol.BONE_BITS) - 1


class Hierarchy:
    """`space` is the `bones` setting."""

    def __init__(self, definition: SkeletonDefinition, axes: Axes, space: str) -> None:
        order, parents = _parents_first(definition)
        bones = [definition.bones[index] for index in order]
        names = tuple(bare(bone.name) for bone in bones)
        shape = zlib.crc32(repr((names, parents)).encode())
        self.rig = NativeRig(f"natnet-{shape:08x}", names, parents)
        rest = kinematics.to_world(np.array([bone.rest for bone in bones]), parents)
        self.rest = axes.rotations_in(rest)
        """Each bone's world rotation in the T-pose."""
        self._axes, self._space = axes, space
        self._ids = [bone.id & _BONE for bone in bones]
        self._parents = np.array(parents)
        self._lengths = length(np.array([bone.offset for bone in bones]))[1:, 0]
        self._leaps = _leaps(self._parents)
        self._uses_flags = False
        self._last = b""

    def in_order(self, records: Records) -> Records | None:
        """A frame's bones, parents first; None if they are not this skeleton's."""
        ids = (records["id"] & _BONE).tolist()
        if ids == self._ids:
            return records
        if sorted(ids) != sorted(self._ids):
            return None
        return records[[ids.index(id) for id in self._ids]]

    def world(self, records: Records) -> tuple[Poses, Bools]:
        """The bones in our axes, and which of them have a pose, even if only a stale one."""
        positions, rotations, sound = protocol.split_poses(records)
        if self._is_local(positions, sound):
            for bones, above in self._leaps:
                positions[bones] = positions[above] + quat.rotate(
                    rotations[above], positions[bones]
                )
                rotations[bones] = quat.multiply(rotations[above], rotations[bones])
                sound[bones] &= sound[above]
        confidences = np.where(sound & self._tracked(records), rig.MEASURED, rig.LOST)
        axes = self._axes
        return Poses(axes.vectors_in(positions), axes.rotations_in(rotations), confidences), sound

    def _is_local(self, positions: Floats, sound: Bools) -> bool:
        if self._space != "auto":
            return self._space == "local"
        above = self._parents[1:]
        either = np.array([positions[1:], positions[1:] - positions[above]])
        misfits = np.abs(length(either)[..., 0] - self._lengths) @ (sound[1:] & sound[above])
        return bool(misfits[0] <= misfits[1])

    def _tracked(self, records: Records) -> Bools:
        """The flags of bones are undocumented. Until one is seen set, whatever moves is tracked."""
        flagged: Bools = records["flags"] & protocol.TRACKED > 0
        self._uses_flags = self._uses_flags or bool(flagged.any())
        if self._uses_flags:
            return flagged
        last, self._last = self._last, records["values"].tobytes()
        return np.full(len(records), last not in (b"", self._last))


def _parents_first(definition: SkeletonDefinition) -> tuple[list[int], tuple[int, ...]]:
    """An order for the bones, which is Motive's where that will do, and their parents in it."""
    bones = definition.bones
    index = {bone.id & _BONE: number for number, bone in enumerate(bones)}
    above = [index.get(bone.parent & _BONE, -1) for bone in bones]
    if len(bones) > MOST_BONES:
        raise BadPacket(f"skeleton {definition.name!r} has more than {MOST_BONES} bones")
    placed = {-1: -1}
    for _ in bones:
        for number, parent in enumerate(above):
            if parent in placed:
                placed.setdefault(number, len(placed) - 1)
    order = list(placed)[1:]
    if above.count(-1) != 1 or not len(order) == len(index) == len(bones):
        raise BadPacket(f"the bones of skeleton {definition.name!r} do not form one tree")
    return order, tuple(placed[above[number]] for number in order)


def _leaps(parents: Ints) -> list[tuple[Ints, Ints]]:
    """Rounds in which bones take on the pose of their ancestor 1, 2, 4... levels up.

    Four such rounds of NumPy place a whole body, where a loop over its bones takes 21 to 51.
    """
    leaps: list[tuple[Ints, Ints]] = []
    above = parents.copy()
    while len(bones := np.flatnonzero(above >= 0)):
        leaps.append((bones, above[bones]))
        above[bones] = above[above[bones]]
    return leaps
