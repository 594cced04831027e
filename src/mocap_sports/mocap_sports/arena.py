"""Where a court, ring or pitch lies in the world."""

import math
from collections.abc import Sequence

import numpy as np
from transforms3d.euler import euler2mat

from mocap_core.arrays import Floats


class ArenaFrame:
    """Takes points and vectors (..., 3) from the world into the arena's own frame, and out."""

    def __init__(self, position: Sequence[float], yaw_degrees: float) -> None:
        self._origin: Floats = np.array(position, float)
        self._axes: Floats = euler2mat(0, 0, math.radians(yaw_degrees))

    def points_in(self, world: Floats) -> Floats:
        return (world - self._origin) @ self._axes

    def points_out(self, local: Floats) -> Floats:
        return self.vectors_out(local) + self._origin

    def vectors_in(self, world: Floats) -> Floats:
        return world @ self._axes

    def vectors_out(self, local: Floats) -> Floats:
        return local @ self._axes.T
