"""Bodies as arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, dot


@dataclass(frozen=True, eq=False)
class Poses:
    """World poses of the rig's joints. The leading axes are bodies, frames, both or neither.

    Tracked points are poses too, with every other joint lost.
    """

    positions: Floats
    """(..., 22, 3) in metres."""
    rotations: Floats
    """(..., 22, 4) x y z w; identity in a T-pose facing +x."""
    confidences: Floats
    """(..., 22) from `rig.LOST` to `rig.MEASURED`."""

    @classmethod
    def from_rotations(
        cls,
        root: Floats,
        rotations: Floats,
        offsets: Floats = rig.REST_OFFSETS,
        confidence: Floats | float = rig.MEASURED,
    ) -> Poses:
        """From the hips' position and every joint's world rotation."""
        positions = kinematics.forward(root, rotations, offsets)
        return cls(positions, rotations, np.full(positions.shape[:-1], confidence))

    @classmethod
    def t_pose(cls, *shape: int) -> Poses:
        """An average adult at the origin."""
        return cls.from_rotations(rig.REST_OFFSETS[0], quat.identity(*shape, rig.COUNT))

    @classmethod
    def lost(cls, *shape: int) -> Poses:
        """Placeholders, for a caller to fill in the joints that it knows."""
        shape = (*shape, rig.COUNT)
        return cls(np.zeros((*shape, 3)), quat.identity(*shape), np.full(shape, rig.LOST))

    @classmethod
    def stack(cls, poses: Sequence[Poses]) -> Poses:
        """Joins poses of one shape along a new first axis."""
        return cls(
            np.stack([each.positions for each in poses]),
            np.stack([each.rotations for each in poses]),
            np.stack([each.confidences for each in poses]),
        )

    def __len__(self) -> int:
        return len(self.confidences)

    def __getitem__(self, index: Any) -> Poses:
        """Indexes the leading axes as NumPy does."""
        return Poses(self.positions[index], self.rotations[index], self.confidences[index])

    def position(self, joint: str) -> Floats:
        """A (..., 3) view of one joint."""
        return self.positions[..., rig.index(joint), :]

    def rotation(self, joint: str) -> Floats:
        """A (..., 4) view of one joint."""
        return self.rotations[..., rig.index(joint), :]

    def confidence(self, joint: str) -> Floats:
        """A (...) view of one joint."""
        return self.confidences[..., rig.index(joint)]

    def offsets(self) -> Floats:
        """(..., 22, 3) each joint's place in its parent's frame: the performer's own bones."""
        return kinematics.offsets_of(self.positions, self.rotations)

    def standing_head_height(self) -> float:
        """Of one body (22,): how high its head joint would be if it stood straight, in metres."""
        rest = kinematics.forward(np.zeros(3), quat.identity(rig.COUNT), self.offsets())[:, 2]
        # Joints lie inside the body: even the lowest is a little above the sole.
        lowest_joint = Poses.t_pose().positions[:, 2].min()
        return float(rest[rig.index("head")] - rest.min() + lowest_joint)

    def only(self, joints: Iterable[str]) -> Poses:
        """A copy that knows nothing of the other joints."""
        kept = [rig.index(joint) for joint in joints]
        poses = Poses.lost(*self.confidences.shape[:-1])
        poses.positions[..., kept, :] = self.positions[..., kept, :]
        poses.rotations[..., kept, :] = self.rotations[..., kept, :]
        poses.confidences[..., kept] = self.confidences[..., kept]
        return poses

    def is_valid(self) -> bool:
        """Whether every number is finite and every rotation has unit length, within 1%."""
        # A NaN or an infinity anywhere makes its sum, or the extremes, fail the comparison.
        with np.errstate(all="ignore"):
            if not np.isfinite(self.positions.sum() + self.confidences.sum()):
                return False
            return bool(np.abs(dot(self.rotations, self.rotations) - 1).max(initial=0) < 0.02)
