"""Other programs' axes, to and from ours (REP 103: x forward, y left, z up)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mocap_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Axes:
    """A change of basis. The rows of `basis` are our forward, left and up in the other axes."""

    basis: Floats

    def vectors_in(self, v: Floats) -> Floats:
        return v @ self.basis.T

    def vectors_out(self, v: Floats) -> Floats:
        return v @ self.basis

    def rotations_in(self, q: Floats) -> Floats:
        return np.concatenate([self.vectors_in(q[..., :3]), q[..., 3:] * self._hand], axis=-1)

    def rotations_out(self, q: Floats) -> Floats:
        return np.concatenate([self.vectors_out(q[..., :3]), q[..., 3:] * self._hand], axis=-1)

    @cached_property
    def _hand(self) -> float:
        """A mirror reverses the sense of every turn."""
        return float(np.sign(np.linalg.det(self.basis)))


Y_UP = Axes(np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]]))
"""Right-handed, y up, facing +z: most BVH files, and Xsens type 01."""

UNITY = Axes(np.array([[0.0, 0, 1], [-1, 0, 0], [0, 1, 0]]))
"""Left-handed: x right, y up, z forward."""
