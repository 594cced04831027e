"""Fingers, from devices that give each bone's rotation in the world."""

import numpy as np

from mocap_core import fingers, quat, rig
from mocap_core.arrays import Bools, Floats
from mocap_core.frames import HandFrame, Origin

WRISTS = [rig.index(f"{side}_hand") for side in rig.SIDES]

PARENTS = (-1, *(joint if joint % 3 else 0 for joint in range(fingers.COUNT)))
"""Of a hand: its wrist, then `fingers.JOINTS`."""


def hand_frame(origin: Origin, ids: tuple[str, ...], world: Floats, measured: Bools) -> HandFrame:
    """From hands (performers, 2, 16, 4) that are identity when flat in the T-pose.

    One that is not `measured` (performers, 2) comes out lost and flat.
    """
    local = quat.multiply(quat.inverse(world[..., PARENTS[1:], :]), world[..., 1:, :])
    local[~measured] = quat.IDENTITY
    confidences = np.where(measured, rig.MEASURED, rig.LOST)
    states = np.full(measured.shape, fingers.HandState.UNKNOWN.value)
    return HandFrame(origin, ids, local, confidences, states)
