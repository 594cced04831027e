"""Puts the head on its tracker, and keeps the hips above the ground."""

import numpy as np

from mocap_body.curves import clamp
from mocap_body.geometry import flat, raised
from mocap_body.method import Tracking
from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, length
from mocap_core.poses import Poses

LEAN_SHARE = 0.6
"""How much of the way to the tracker the back leans. The hips go the rest."""
LOWEST_HIPS = 0.16  # Sitting on the ground

_TRUNK = [*range(rig.index("left_upper_leg")), *rig.pair("upper_leg")]
_TURNED = slice(rig.index("left_upper_leg"))


def hang(tracking: Tracking, body: Poses, floor: Floats) -> None:
    """Moves the trunk, the arms and the tops of the legs in place. The feet stay."""
    head, rough_head = tracking.trackers.position("head"), body.position("head").copy()
    body.rotation("head")[:] = tracking.trackers.rotation("head")
    to_hips, miss = body.position("hips") - rough_head, head - rough_head
    lowest = floor + LOWEST_HIPS * tracking.scale - head[:, 2]
    if np.abs(miss).max() < 1e-6 and (to_hips[:, 2] >= lowest).all():
        return

    back = length(to_hips)[:, 0]
    leaning = to_hips - LEAN_SHARE * miss * [1, 1, 0]
    leaning *= back[:, None] / length(leaning)
    z = np.maximum(leaning[:, 2], clamp(lowest, -back, 0.5 * back))
    # Hips that the ground pushes aside go behind the head, unless they are well to one side.
    behind = -flat(quat.rotate(body.rotation("hips"), X))
    aside = flat(leaning) + (z - leaning[:, 2]) * behind
    wanted = raised(np.exp(1j * np.angle(aside)) * np.sqrt(np.maximum(back**2 - z**2, 0)), z)

    swing = quat.between(to_hips, wanted)[:, None]
    hanging = quat.rotate(swing, body.positions[:, _TRUNK] - rough_head[:, None])
    body.positions[:, _TRUNK] = head[:, None] + hanging
    body.rotations[:, _TURNED] = quat.multiply(swing, body.rotations[:, _TURNED])
    body.rotation("head")[:] = tracking.trackers.rotation("head")
