"""The one body that every source is converted to."""

from typing import Literal, TypeAlias

import numpy as np

from mocap_core.errors import MocapError, unknown

NAME = "mocap22"

Side: TypeAlias = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

# Joint, parent, and the offset from that parent in an average adult's T-pose, in metres.
# A joint sits at the start of its bone: `left_hand` is the wrist.
_TABLE = (
    ("hips", None, (0.0, 0.0, 0.95)),
    ("spine", "hips", (0.0, 0.0, 0.10)),
    ("chest", "spine", (0.0, 0.0, 0.13)),
    ("upper_chest", "chest", (0.0, 0.0, 0.13)),
    ("neck", "upper_chest", (0.0, 0.0, 0.17)),
    ("head", "neck", (0.0, 0.0, 0.10)),
    ("left_shoulder", "upper_chest", (0.0, 0.03, 0.11)),
    ("left_upper_arm", "left_shoulder", (0.0, 0.15, 0.0)),
    ("left_lower_arm", "left_upper_arm", (0.0, 0.29, 0.0)),
    ("left_hand", "left_lower_arm", (0.0, 0.26, 0.0)),
    ("right_shoulder", "upper_chest", (0.0, -0.03, 0.11)),
    ("right_upper_arm", "right_shoulder", (0.0, -0.15, 0.0)),
    ("right_lower_arm", "right_upper_arm", (0.0, -0.29, 0.0)),
    ("right_hand", "right_lower_arm", (0.0, -0.26, 0.0)),
    ("left_upper_leg", "hips", (0.0, 0.09, -0.04)),
    ("left_lower_leg", "left_upper_leg", (0.0, 0.0, -0.42)),
    ("left_foot", "left_lower_leg", (0.0, 0.0, -0.41)),
    ("left_toes", "left_foot", (0.14, 0.0, -0.06)),
    ("right_upper_leg", "hips", (0.0, -0.09, -0.04)),
    ("right_lower_leg", "right_upper_leg", (0.0, 0.0, -0.42)),
    ("right_foot", "right_lower_leg", (0.0, 0.0, -0.41)),
    ("right_toes", "right_foot", (0.14, 0.0, -0.06)),
)

JOINTS = tuple(joint for joint, _, _ in _TABLE)
"""Joint names, parents first."""

COUNT = len(JOINTS)

PARENTS = tuple(-1 if parent is None else JOINTS.index(parent) for _, parent, _ in _TABLE)

REST_STATURE = 1.75

REST_OFFSETS = np.array([offset for _, _, offset in _TABLE])
"""(22, 3) bones of a person of that height. Row 0 is the hips' position when standing."""
REST_OFFSETS.flags.writeable = False

REST_HEAD_HEIGHT = float(REST_OFFSETS[: JOINTS.index("head") + 1, 2].sum())
"""Height of that person's head joint. Divide another's by it to get their scale."""

THREE_POINTS = ("head", "left_hand", "right_hand")
"""What a headset and two controllers track."""

LOST = 0.0
INFERRED = 0.5
MEASURED = 1.0

_INDEX = {joint: index for index, joint in enumerate(JOINTS)}


def index(joint: str) -> int:
    try:
        return _INDEX[joint]
    except KeyError:
        raise MocapError(unknown("joint", joint, JOINTS)) from None


def pair(part: str) -> list[int]:
    """The indices of the left and right `hand`, say."""
    return [index(f"{side}_{part}") for side in SIDES]
