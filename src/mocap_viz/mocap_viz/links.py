"""A body as a tree of frames, with REP 155's names for those that it has."""

import hashlib
import re
import unicodedata

from mocap_core import kinematics, rig
from mocap_core.arrays import Floats, unit
from mocap_core.poses import Poses

_SIDED = {
    "shoulder": "clavicle",
    "upper_arm": "shoulder",
    "lower_arm": "elbow",
    "hand": "wrist",
    "upper_leg": "hip",
    "lower_leg": "knee",
    "foot": "ankle",
    "toes": "toes",
}
_RENAMED = {"hips": "body", "spine": "waist", "upper_chest": "torso"} | {
    f"{side}_{joint}": f"{side[0]}_{link}" for side in rig.SIDES for joint, link in _SIDED.items()
}
LINKS = tuple(_RENAMED.get(joint, joint) for joint in rig.JOINTS)
"""One for each joint of the rig, in its order."""

_HIP_JOINTS = rig.pair("upper_leg")


def in_ascii(text: str) -> str:
    """Without accents, and without the letters of other scripts."""
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def body_id(name: str) -> str:
    """ASCII that starts with a letter. It depends on the name alone, and not on its case."""
    folded = name.casefold()
    if re.fullmatch("[a-z][a-z0-9]*( [a-z0-9]+)*", folded):
        return folded.replace(" ", "_")
    words = re.findall("[a-z0-9]+", in_ascii(folded)[:64])
    start = [] if words and words[0][0].isalpha() else ["p"]
    # The capital keeps these apart from the plain ones.
    return "_".join([*start, *words, "X" + hashlib.sha256(folded.encode()).hexdigest()[:6]])


def frame_names(id: str) -> list[str]:
    return [f"{link}_{id}" for link in LINKS]


def relative(pose: Poses) -> tuple[Floats, Floats]:
    """Each link's (22, 3) place and (22, 4) rotation in its parent. The root's is the world."""
    positions = pose.positions.astype(float)
    rotations = unit(pose.rotations.astype(float))
    positions[0] = positions[_HIP_JOINTS].mean(axis=0)  # Where REP 155 has the root
    places = kinematics.offsets_of(positions, rotations)
    places[0] = positions[0]
    return places, kinematics.to_local(rotations)
