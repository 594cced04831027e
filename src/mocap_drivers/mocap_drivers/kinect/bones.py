"""One steady skeleton, from joints whose distances change with every frame."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, Ints, length
from mocap_core.poses import Poses
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.sdk import Joint

LEGS = slice(rig.index("left_upper_leg"), rig.COUNT)
BELOW_HIPS = [joint for joint in range(rig.COUNT) if rig.PARENTS[joint] >= LEGS.start]

_TRUNK = [rig.index(joint) for joint in ("spine", "chest", "upper_chest", "neck")]
_REST_TRUNK = float(rig.REST_OFFSETS[_TRUNK, 2].sum() - rig.REST_OFFSETS[LEGS.start, 2])
"""From between the hip joints, where the sensor's spine starts, to the neck."""
_REST_LENGTHS = length(rig.REST_OFFSETS)[:, 0]
_SCALES = (0.4, 1.4)
"""Of an average adult: from a toddler to beyond the tallest."""
_PROPORTIONS = (0.5, 2.0)
"""How far a bone may be from its usual share of the trunk before the sensor is disbelieved."""
_LIMBS = {
    "lower_arm": sdk.ELBOWS,
    "hand": sdk.WRISTS,
    "lower_leg": sdk.KNEES,
    "foot": sdk.ANKLES,
    "toes": sdk.FEET,
}


class Sighting(NamedTuple):
    """A body in one frame, in our axes about the sensor."""

    points: Floats
    """(25, 3)."""
    states: Ints


def measure(sightings: Sequence[Sighting], legs: bool) -> Floats:
    """(22, 3) offsets, alike left and right. Without `legs`, they follow from the trunk."""
    points = np.array([each.points for each in sightings])
    tracked = np.array([each.states for each in sightings]) == sdk.TRACKED

    def span(starts: Sequence[int], ends: Sequence[int]) -> float:
        """The median distance, among frames in which both ends were seen if there are any."""
        spans = length(points[:, ends] - points[:, starts])[..., 0]
        seen = tracked[:, starts] & tracked[:, ends]
        return float(np.median(spans[seen] if seen.any() else spans))

    scale = np.clip(span([Joint.SpineBase], [Joint.SpineShoulder]) / _REST_TRUNK, *_SCALES)
    offsets: Floats = rig.REST_OFFSETS * scale

    def resize(bone: str, metres: float) -> None:
        joints = rig.pair(bone)
        offsets[joints] *= np.clip(metres / (_REST_LENGTHS[joints[0]] * scale), *_PROPORTIONS)

    resize(
        "upper_arm",
        span(sdk.SHOULDERS[:1], sdk.SHOULDERS[1:]) / 2 - offsets[rig.pair("shoulder")[0], 1],
    )
    for bone, ends in _LIMBS.items():
        if legs or rig.pair(bone)[0] not in BELOW_HIPS:
            resize(bone, span([sdk.PARENTS[end] for end in ends], ends))
    width = span(sdk.HIPS[:1], sdk.HIPS[1:]) / 2 / offsets[LEGS.start, 1]
    offsets[rig.pair("upper_leg"), 1] *= np.clip(width, *_PROPORTIONS)
    return offsets


def leg_height(offsets: Floats) -> float:
    """Of the hip joints of someone who stands straight."""
    toes = Poses.t_pose().position("left_toes")[2]
    return float(toes - offsets[BELOW_HIPS, 2].sum() / 2)
