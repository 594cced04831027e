"""MVN's segments, and the rig's joints and fingers. They share axes and the T-pose."""

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, dot, unit
from mocap_core.poses import Poses
from mocap_drivers.decoding.gloves import ALONG_ARMS, thumb_turns
from mocap_drivers.decoding.native_rigs import chained_rig

# The joint at each segment, in wire order. MVN has one spine segment more: L5 and L3 are `spine`.
_JOINTS = (
    *("hips", "spine", "spine", "chest", "upper_chest", "neck", "head"),
    *("right_shoulder", "right_upper_arm", "right_lower_arm", "right_hand"),
    *("left_shoulder", "left_upper_arm", "left_lower_arm", "left_hand"),
    *("right_upper_leg", "right_lower_leg", "right_foot", "right_toes"),
    *("left_upper_leg", "left_lower_leg", "left_foot", "left_toes"),
)
_L5, _L3, _T12 = 1, 2, 3
_SPINE = rig.index("spine")
_SEGMENT_OF_JOINT = np.array([_JOINTS.index(joint) for joint in rig.JOINTS])
_JOINT_OF_SEGMENT = np.array([rig.index(joint) for joint in _JOINTS])

_ARM = ("Shoulder", "UpperArm", "ForeArm", "Hand")
_LEG = ("UpperLeg", "LowerLeg", "Foot", "Toe")
_BODY_CHAINS = (
    (None, ("Pelvis", "L5", "L3", "T12", "T8", "Neck", "Head")),
    *(("T8", tuple(side + bone for bone in _ARM)) for side in ("Right", "Left")),
    *(("Pelvis", tuple(side + bone for bone in _LEG)) for side in ("Right", "Left")),
)
_FINGERS = {"First": ("MC", "PP", "DP")} | dict.fromkeys(
    ("Second", "Third", "Fourth", "Fifth"), ("MC", "PP", "MP", "DP")
)
_HAND_CHAINS = tuple(
    chain
    for side in ("Left", "Right")
    for chain in (
        (f"{side}Hand", (f"{side}Carpus",)),
        *(
            (f"{side}Carpus", tuple(side + finger + bone for bone in bones))
            for finger, bones in _FINGERS.items()
        ),
    )
)
BODY = chained_rig("xsens23", _BODY_CHAINS)
GLOVED = chained_rig("xsens63", _BODY_CHAINS + _HAND_CHAINS)

HANDS = np.array(
    [
        [
            GLOVED.joints.index(side + name)
            for name in (
                "Hand",
                *(f + bone for f, bones in _FINGERS.items() for bone in bones[-3:]),
            )
        ]
        for side in ("Left", "Right")
    ]
)
"""(2, 16) where each wrist and its `fingers.JOINTS` are in `GLOVED`."""
THUMB_TURNS = thumb_turns(ALONG_ARMS)


def to_rig(positions: Floats, rotations: Floats) -> Poses:
    """From (..., 23, 3) and (..., 23, 4)."""
    poses = Poses(
        positions.take(_SEGMENT_OF_JOINT, axis=-2),
        rotations.take(_SEGMENT_OF_JOINT, axis=-2),
        np.full((*positions.shape[:-2], rig.COUNT), rig.MEASURED),
    )
    # Midway between the two, `spine` keeps pointing at `chest` as the back bends.
    l5, l3 = rotations[..., _L5, :], rotations[..., _L3, :]
    poses.rotations[..., _SPINE, :] = unit(l5 + np.copysign(1, dot(l5, l3)) * l3)
    return poses


def from_rig(poses: Poses) -> tuple[Floats, Floats]:
    """The inverse of `to_rig`."""
    positions = poses.positions[..., _JOINT_OF_SEGMENT, :]
    positions[..., _L3, :] = (positions[..., _L5, :] + positions[..., _T12, :]) / 2
    return positions, poses.rotations[..., _JOINT_OF_SEGMENT, :]
