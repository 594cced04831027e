"""What is known about the skeleton of the CMU database's BVH conversions."""

from dataclasses import replace

import numpy as np

from mocap_core import kinematics
from mocap_core.motion_files.clip import Clip

WRISTS = {"left_hand": "LeftFingerBase", "right_hand": "RightFingerBase"}
"""The joints named LeftHand and RightHand carry only the forearm's twist."""

HEAD_PITCH = np.radians(16)
"""How far Head is pitched down in the T-pose that the conversion adds, where the gaze is level."""

_TELLTALES = {"lhipjoint", "lowerback", "spine1", "neck1", "leftfingerbase", "rightfingerbase"}
_SHOULDERS_AND_NECK = ("neck", "leftshoulder", "rightshoulder")


def is_cmu(clip: Clip) -> bool:
    return _TELLTALES.issubset(name.lower() for name in clip.names)


def with_restored_bones(clip: Clip) -> Clip:
    """Adds a thorax as long as the bone below it, and the last third of each forearm."""
    index = {name.lower(): joint for joint, name in enumerate(clip.names)}
    donors = dict.fromkeys(_SHOULDERS_AND_NECK, ("spine1", 1.0))
    donors.update(leftfingerbase=("lefthand", 0.5), rightfingerbase=("righthand", 0.5))
    offsets = clip.offsets.copy()
    for name, (donor, share) in donors.items():
        if name in index and donor in index and not offsets[index[name]].any():
            offsets[index[name]] = share * offsets[index[donor]]
    positions = kinematics.forward(clip.positions[:, 0], clip.rotations, offsets, clip.parents)
    return replace(clip, offsets=offsets, positions=positions)
