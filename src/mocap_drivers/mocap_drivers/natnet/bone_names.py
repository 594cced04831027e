"""Which bone is which joint, under each of Motive's three naming conventions."""

import re
from collections.abc import Sequence

from mocap_core import fingers, rig

_PARTS = (
    *("shoulder", "upper_arm", "lower_arm", "hand"),
    *("upper_leg", "lower_leg", "foot", "toes"),
)


def _convention(trunk: str, sides: str, limbs: str) -> dict[str, str]:
    names = dict(zip(("hips", "spine", "upper_chest", "neck", "head"), trunk.split(), strict=True))
    for side, prefix in zip(rig.SIDES, sides.split(), strict=True):
        bones = zip(_PARTS, limbs.split(), strict=True)
        names |= {f"{side}_{part}": prefix + bone for part, bone in bones}
    return names


CONVENTIONS = {
    "motive": _convention(
        "Hip Ab Chest Neck Head", "L R", "Shoulder UArm FArm Hand Thigh Shin Foot Toe"
    ),
    "fbx": _convention(
        "Hips Spine Spine1 Neck Head",
        "Left Right",
        "Shoulder Arm ForeArm Hand UpLeg Leg Foot ToeBase",
    ),
    "bvh": _convention(
        "Hips Chest Chest2 Neck Head",
        "Left Right",
        "Collar Shoulder Elbow Wrist Hip Knee Ankle Toe",
    ),
}
"""Each joint's bone, as OptiTrack's Unity plug-in has them. There is none for `chest`."""

_FINGERS = [
    f"{'Pinky' if finger == 'little' else finger.title()}{number}"
    for finger in fingers.FINGERS
    for number in (1, 2, 3)
]
FINGER_BONES = {
    convention: [[side + bone for bone in _FINGERS] for side in sides]
    for convention, sides in (("motive", ("L", "R")), ("fbx", ("LeftHand", "RightHand")))
}
"""(2, 15) in the order of `fingers.JOINTS`."""


def bare(name: str) -> str:
    """Without the skeleton's name, which Motive puts in front."""
    return re.split("[_:]", name)[-1]


def find_joints(names: Sequence[str], parents: Sequence[int]) -> dict[str, int]:
    """The bone of each joint that has one. Bones are bare names, parents first.

    Limbs go by name. The trunk goes by shape, since spines come in several lengths.
    """
    candidates = (
        {joint: names.index(bone) for joint, bone in convention.items() if bone in names}
        for convention in CONVENTIONS.values()
    )
    found = max(candidates, key=len)
    collar = found.get("left_shoulder", found.get("right_shoulder"))
    if collar is None or "hips" not in found:
        return found
    if spine := between(found["hips"], collar, parents):
        *lower, found["upper_chest"] = spine
        found.pop("spine", None)
        if lower:
            found["spine"] = lower[0]
        if lower[1:]:
            found["chest"] = lower[len(lower) // 2]
        if "head" in found and (neck := between(spine[-1], found["head"], parents)):
            found["neck"] = neck[0]
    return found


def find_fingers(names: Sequence[str]) -> list[list[int]] | None:
    """(2, 15) bones, if the skeleton has all its fingers."""
    for hands in FINGER_BONES.values():
        if all(bone in names for hand in hands for bone in hand):
            return [[names.index(bone) for bone in hand] for hand in hands]
    return None


def between(ancestor: int, bone: int, parents: Sequence[int]) -> list[int]:
    """The bones on the way from one to the other; none if it is no ancestor."""
    path: list[int] = []
    while (bone := parents[bone]) > ancestor:
        path.insert(0, bone)
    return path if bone == ancestor else []
