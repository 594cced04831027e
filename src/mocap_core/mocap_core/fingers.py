"""The joints of a hand. The wrist is the rig's; see `mocap_msgs/Hands`."""

import enum

FINGERS = ("thumb", "index", "middle", "ring", "little")
JOINTS = tuple(
    f"{finger}_{bone}" for finger in FINGERS for bone in ("proximal", "intermediate", "distal")
)
"""Named as Unity's, whose thumb starts at the metacarpal."""
COUNT = len(JOINTS)


class HandState(enum.IntEnum):
    UNKNOWN = 0
    OPEN = 1
    CLOSED = 2
    LASSO = 3
