"""The joints of a hand. The wrist is the rig's; see `mocap_msgs/Hands`."""

import enum

import numpy as np

FINGERS = ("thumb", "index", "middle", "ring", "little")
JOINTS = tuple(
    f"{finger}_{bone}" for finger in FINGERS for bone in ("proximal", "intermediate", "distal")
)
"""Named as Unity's, whose thumb starts at the metacarpal."""
COUNT = len(JOINTS)

THUMBS = np.array([(1, 1, 0), (1, -1, 0)]) / np.sqrt(2)
"""(2, 3) where each thumb points in a flat hand: midway between the arm and straight ahead."""


class HandState(enum.IntEnum):
    UNKNOWN = 0
    OPEN = 1
    CLOSED = 2
    LASSO = 3
