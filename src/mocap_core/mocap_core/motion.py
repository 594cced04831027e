"""One performer's movement over time."""

from dataclasses import dataclass

import numpy as np

from mocap_core import limits, quat
from mocap_core.arrays import Floats
from mocap_core.poses import Poses


@dataclass(frozen=True, eq=False)
class Motion:
    performer: str
    times: Floats
    """(frames,) increasing seconds from the start."""
    poses: Poses
    """(frames, 22) on the standard rig."""

    @property
    def duration(self) -> float:
        return float(self.times[-1])

    @property
    def head_height(self) -> float:
        """Height of the head joint if this performer stood straight, in metres."""
        return self.poses[0].standing_head_height()

    def steady_times(self, rate: float) -> Floats:
        """From the first frame's time to the last's, at `rate` a second."""
        start, end = self.times[[0, -1]]
        limits.check_resampling(len(self.times), (end - start) * rate, end - start)
        return np.arange(start, end + 1e-9, 1 / rate)

    def at(self, times: Floats | float) -> Poses:
        """Poses between the recorded frames, with bones kept rigid. The ends are held."""
        frame = np.interp(times, self.times, np.arange(len(self.times)))
        before = np.floor(frame).astype(int)
        fraction = np.asarray(frame - before)[..., None]
        a, b = self.poses[before], self.poses[np.minimum(before + 1, len(self.times) - 1)]
        root = a.position("hips") + (b.position("hips") - a.position("hips")) * fraction
        rotations = quat.slerp(a.rotations, b.rotations, fraction)
        return Poses.from_rotations(root, rotations, a.offsets(), a.confidences)
