"""What a joint's name says about it. Names are hints: exporters disagree on many."""

import re
from typing import NamedTuple

from mocap_core import rig

# Pattern, limb and part; the first match counts. "Shoulder" is the collar bone to some exporters
# and the upper arm to others, and "Leg" is the thigh or the shin, so these name no part.
_PARTS = (
    (r"\b(end|nub|tip)$", "", "tip"),
    (r"thumb|index|middle|pinky|finger|carpal|\bring\b", "", "finger"),
    (r"fore ?arm|low(er)? ?arm|elbow|radius", "arm", "middle"),
    (r"hand|wrist", "arm", "end"),
    (r"collar|clavicle|scapula", "arm", "collar"),
    (r"arm\b|humerus", "arm", "upper"),
    (r"shoulder|shldr", "arm", ""),
    (r"toe|\bball\b|fore ?foot", "leg", "toes"),
    (r"low(er)? ?leg|knee|shin|calf|tibia", "leg", "middle"),
    (r"foot|ankle", "leg", "end"),
    (r"up(per)? ?leg|thigh|femur", "leg", "upper"),
    (r"leg\b", "leg", ""),
    (r"(head|skull)( \d+| jnt| joint| bone)?$", "", "head"),
    (r"neck", "", "neck"),
    (r"\b(hips?|pelvis)\b", "", "hips"),
)
_NOT_BODY = re.compile(r"\b(ik|mch|pole|target|weapon|prop|camera|socket)\b")
_TWIST = re.compile(r"twist|roll\b")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


class Label(NamedTuple):
    side: rig.Side | None = None
    limb: str = ""
    """arm, leg or nothing."""
    part: str = ""
    """Such as a limb's upper, middle or end joint; twist or helper; or nothing."""
    certain: bool = False
    """The user said so."""


def labels_of(names: tuple[str, ...]) -> list[Label]:
    # A prefix that every joint has is the character's name, which might well be "L_Armstrong".
    worded = [_WORD.findall(re.split(r"[:|]", name)[-1]) for name in names]
    named = [words for words in worded[1:] if words]
    while len(named) > 1 and all(words[1:] and words[0] == named[0][0] for words in named):
        for words in named:
            del words[0]
    return [_label(" ".join(words).lower()) for words in worded]


def label_for(role: str) -> Label:
    """The label of a joint that the user has given this role in the rig."""
    side = next((side for side in rig.SIDES if role.startswith(side)), None)
    limb, part = {
        "upper_arm": ("arm", "upper"),
        "lower_arm": ("arm", "middle"),
        "hand": ("arm", "end"),
        "shoulder": ("arm", "collar"),
        "upper_leg": ("leg", "upper"),
        "lower_leg": ("leg", "middle"),
        "foot": ("leg", "end"),
        "toes": ("leg", "toes"),
    }.get(role.removeprefix(f"{side}_"), ("", role))
    return Label(side, limb, part, certain=True)


def _label(words: str) -> Label:
    if _NOT_BODY.search(words):
        return Label(part="helper")
    side = next((side for side in rig.SIDES if re.search(_side_pattern(side), words)), None)
    if _TWIST.search(words):
        return Label(side, part="twist")
    for pattern, limb, part in _PARTS:
        if re.search(pattern, words):
            return Label(side, "leg") if part == "hips" and side else Label(side, limb, part)
    return Label(side)


def _side_pattern(side: str) -> str:
    joined = "femur|tibia|foot|toe|clavicle|humerus|radius|wrist|hand|hip|knee|ankle|elbow|shoulder"
    return rf"\b({side}|{side[0]}(\b|{joined}))"
