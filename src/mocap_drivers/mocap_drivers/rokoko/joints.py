"""Rokoko's joints, and how each is turned in the T-pose."""

import math

import numpy as np

from mocap_core import fingers, quat, rig
from mocap_core.arrays import unit
from mocap_core.axes import UNITY
from mocap_drivers.decoding.native_rigs import chained_rig

_TRUNK = {"hips": "hip", "spine": "spine", "upper_chest": "chest", "neck": "neck", "head": "head"}
_ARM = {"shoulder": "Shoulder", "upper_arm": "UpperArm", "lower_arm": "LowerArm", "hand": "Hand"}
_LEG = {"upper_leg": "UpLeg", "lower_leg": "Leg", "foot": "Foot", "toes": "Toe"}
_KNUCKLES = ("Proximal", "Medial", "Distal")

NATIVE = chained_rig(
    "rokoko63",
    [
        (None, list(_TRUNK.values())),
        *(("chest", [side + bone for bone in _ARM.values()]) for side in rig.SIDES),
        *(("hip", [side + bone for bone in (*_LEG.values(), "ToeEnd")]) for side in rig.SIDES),
        *(
            (f"{side}Hand", [side + finger.title() + bone for bone in (*_KNUCKLES, "Tip")])
            for side in rig.SIDES
            for finger in fingers.FINGERS
        ),
    ],
)
NAMES = NATIVE.joints

_OWN = _TRUNK | {
    f"{side}_{joint}": side + bone for side in rig.SIDES for joint, bone in (_ARM | _LEG).items()
}
HAS_JOINT = np.array([joint in _OWN for joint in rig.JOINTS])
"""(22,) all but `chest`: Rokoko's chest carries the neck and shoulders, as `upper_chest` does."""
BODY = np.array([NAMES.index(_OWN.get(joint, "spine")) for joint in rig.JOINTS])
HANDS = np.array(
    [
        [
            NAMES.index(side + name)
            for name in ("Hand", *(f.title() + bone for f in fingers.FINGERS for bone in _KNUCKLES))
        ]
        for side in rig.SIDES
    ]
)
"""(2, 16) each wrist and its `fingers.JOINTS`."""

_S = math.sqrt(0.5)
# x y z w in Unity's axes, by how a name starts after its side. Rokoko's Unity and Blender plug-ins
# both have these, except for tips and toe ends, which follow their parents here.
_LEFT_REST = {
    ("hip",): (0, 0, 0, 1),
    ("spine", "chest", "neck", "head"): (0, 0, 1, 0),
    ("Shoulder",): (0, 0, _S, -_S),
    ("UpLeg", "Leg"): (0, _S, 0, _S),
    ("Foot", "Toe"): (0, _S, -_S, 0),
    ("ThumbProximal",): (-0.56098, -0.70106, 0.43046, -0.0923),
    ("Thumb",): (-0.65328, -0.65328, 0.2706, -0.2706),
    ("",): (-0.5, -0.5, 0.5, -0.5),
}


def _rest(name: str) -> tuple[float, float, float, float]:
    bone = name.removeprefix("left").removeprefix("right")
    x, y, z, w = next(rest for starts, rest in _LEFT_REST.items() if bone.startswith(starts))
    return (-x, y, z, -w) if name.startswith("right") else (x, y, z, w)


REST = UNITY.rotations_in(unit(np.array([_rest(name) for name in NAMES], float)))
"""(63, 4) in our axes."""
UNREST = quat.inverse(REST)
