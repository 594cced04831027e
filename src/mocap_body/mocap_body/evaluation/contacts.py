"""When a recorded foot is truly planted."""

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Bools, length
from mocap_core.motion import Motion
from mocap_core.poses import Poses

FEET = [rig.index(f"{side}_{part}") for part in ("foot", "toes") for side in rig.SIDES]
"""Both ankles, then both balls of the feet."""

PLANTED_HEIGHT = 0.05
PLANTED_SPEED = 0.15
SPEED_WINDOW_S = 0.1


def planted(motion: Motion) -> Bools:
    """(frames, 4) whether each of `FEET` is slow, and near the height at which it stands."""
    feet, times = motion.poses.positions[:, FEET], motion.times
    reach = max(1, round(SPEED_WINDOW_S / 2 * (len(times) - 1) / (np.ptp(times) or 1)))
    frames = np.arange(len(times))
    before, after = np.maximum(frames - reach, 0), np.minimum(frames + reach, len(times) - 1)
    moved = length(feet[after] - feet[before])[..., 0]
    slow = moved < PLANTED_SPEED * (times[after] - times[before])[:, None]
    low = feet[..., 2] < Poses.t_pose().positions[FEET, 2] + PLANTED_HEIGHT
    both: Bools = slow & low
    return both
