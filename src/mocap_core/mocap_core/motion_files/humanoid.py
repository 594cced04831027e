"""The rig as other programs like to see it."""

from mocap_core import rig

# MotionBuilder's names, which Unity, Blender and Unreal map to their own humanoids.
_TRUNK_NAMES = ("Hips", "Spine", "Spine1", "Spine2", "Neck", "Head")
_ARM_NAMES = ("Shoulder", "Arm", "ForeArm", "Hand")
_LEG_NAMES = ("UpLeg", "Leg", "Foot", "ToeBase")
NAMES = _TRUNK_NAMES + tuple(
    side.capitalize() + name
    for limb in (_ARM_NAMES, _LEG_NAMES)
    for side in rig.SIDES
    for name in limb
)

TIPS = {
    "head": (0, 0, 0.17),
    "left_hand": (0, 0.17, 0),
    "right_hand": (0, -0.17, 0),
    "left_toes": (0.06, 0, 0),
    "right_toes": (0.06, 0, 0),
}
"""Where the last bone of each limb ends, in metres from its joint."""


def prefix(number: int, performers: int) -> str:
    """What keeps the joints' names of performer `number`, from 1, apart from the others'."""
    return f"performer{number}:" if performers > 1 else ""
