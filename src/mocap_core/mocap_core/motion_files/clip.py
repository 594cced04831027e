"""A recording on its own skeleton, in its own units and axes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mocap_core import kinematics, quat
from mocap_core.arrays import Floats, Ints, length

END_SITE = ""
"""The name of a point that only marks where its parent's bone ends."""

_SAMPLE_FRAMES = 240


@dataclass(frozen=True, eq=False)
class Clip:
    names: tuple[str, ...]
    parents: tuple[int, ...]
    """Parents come first, and joint 0 is the only root."""
    offsets: Floats
    """(joints, 3) in each parent's frame."""
    times: Floats
    positions: Floats
    """(frames, joints, 3) in the world."""
    rotations: Floats
    """(frames, joints, 4) in the world."""

    def frames(self, index: Any) -> Clip:
        return replace(
            self,
            times=self.times[index],
            positions=self.positions[index],
            rotations=self.rotations[index],
        )

    def sample(self) -> Clip:
        """Enough frames to judge the skeleton by."""
        return self.frames(spread(len(self.times)))

    def zero_pose(self) -> Clip:
        """One frame with no joint turned."""
        rotations = quat.identity(1, len(self.names))
        positions = kinematics.forward(np.zeros(3), rotations, self.offsets, self.parents)
        return replace(self, times=np.zeros(1), positions=positions, rotations=rotations)

    def mirrored(self) -> Clip:
        """The same with x reversed."""
        flip = np.array([-1.0, 1, 1])
        return replace(
            self,
            offsets=self.offsets * flip,
            positions=self.positions * flip,
            rotations=self.rotations * np.array([1.0, -1, -1, 1]),
        )

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.names]
        for joint, parent in enumerate(self.parents[1:], start=1):
            children[parent].append(joint)
        return children

    def distances(self, a: int, b: int) -> Floats:
        """(frames,) between two joints."""
        return length(self.positions[:, a] - self.positions[:, b])[:, 0]

    def distance(self, a: int, b: int) -> float:
        return float(self.distances(a, b).mean())

    def ancestry(self, joint: int) -> list[int]:
        """From `joint` up to the root."""
        line = [joint]
        while line[-1]:
            line.append(self.parents[line[-1]])
        return line

    def fork(self, a: int, b: int) -> int:
        """The nearest joint that both descend from."""
        return max(set(self.ancestry(a)) & set(self.ancestry(b)))

    def path(self, a: int, b: int) -> list[int]:
        """The joints from `a` to `b`, up the tree and down again if need be."""
        fork, up, down = self.fork(a, b), self.ancestry(a), self.ancestry(b)
        return up[: up.index(fork) + 1] + down[: down.index(fork)][::-1]

    def subtree(self, joint: int) -> set[int]:
        found = {joint}
        for other in range(joint + 1, len(self.names)):
            if self.parents[other] in found:
                found.add(other)
        return found


def spread(frames: int) -> Ints:
    """Indices of a few frames, evenly spaced."""
    return np.linspace(0, frames - 1, min(frames, _SAMPLE_FRAMES)).round().astype(int)
