"""Fingers, from devices that give each bone's rotation in the world."""

import numpy as np

from mocap_core import fingers, quat, rig
from mocap_core.arrays import Bools, Floats, Y
from mocap_core.frames import HandFrame, Origin

WRISTS = rig.pair("hand")

PARENTS = (-1, *(joint if joint % 3 else 0 for joint in range(fingers.COUNT)))
"""Of a hand: its wrist, then `fingers.JOINTS`."""
THUMB = slice(1, 4)
ALONG_ARMS = np.array([[Y], [-Y]])
"""For `thumb_turns`: MVN and Motive rest a thumb alongside the fingers."""


def thumb_turns(along: Floats) -> Floats:
    """(2, 16, 4) to multiply a device's hands by, so that they are identity with our thumbs.

    `along` (2, 3 or 1, 3) is where the bones of each thumb point when the device says identity.
    """
    turns = quat.identity(2, len(PARENTS))
    turns[:, THUMB] = quat.between(fingers.THUMBS[:, None], along)
    return turns


def hand_frame(origin: Origin, ids: tuple[str, ...], world: Floats, measured: Bools) -> HandFrame:
    """From hands (performers, 2, 16, 4) that are identity when flat in the T-pose.

    One that is not `measured` (performers, 2) comes out lost and flat.
    """
    local = quat.multiply(quat.inverse(world[..., PARENTS[1:], :]), world[..., 1:, :])
    local[~measured] = quat.IDENTITY
    confidences = np.where(measured, rig.MEASURED, rig.LOST)
    states = np.full(measured.shape, fingers.HandState.UNKNOWN.value)
    return HandFrame(origin, ids, local, confidences, states)
