"""Where a source's own origin lies in the room."""

import math
from collections.abc import Sequence

import numpy as np
from transforms3d.euler import euler2mat, euler2quat

from mocap_core import quat
from mocap_core.arrays import Floats
from mocap_core.poses import Poses


class Placement:
    """Turns poses by `yaw_degrees` about z, then moves them by `position` in metres."""

    def __init__(self, position: Sequence[float] = (0, 0, 0), yaw_degrees: float = 0) -> None:
        yaw = math.radians(yaw_degrees)
        self._position: Floats = np.array(position, float)
        self._matrix = euler2mat(0, 0, yaw)
        self._rotation = np.roll(euler2quat(0, 0, yaw), -1)  # transforms3d puts w first
        self._moves = bool(yaw or self._position.any())

    def apply(self, poses: Poses) -> Poses:
        if not self._moves:
            return poses
        return Poses(
            self.points(poses.positions), self.rotations(poses.rotations), poses.confidences
        )

    def points(self, points: Floats) -> Floats:
        return self.vectors(points) + self._position

    def vectors(self, vectors: Floats) -> Floats:
        turned: Floats = vectors @ self._matrix.T
        return turned

    def rotations(self, rotations: Floats) -> Floats:
        return quat.multiply(self._rotation, rotations)
