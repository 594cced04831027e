"""Rotations from the sensor's points. Its own lack the head and feet, and a rest pose.

Each bone points from where its parent ends to the sensor's next joint, so errors of length do
not add up. Its roll comes from a cue, such as the way the elbow bends, and else from its parent.
"""

import math

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, dot, length, unit
from mocap_core.poses import Poses
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.sdk import Joint
from mocap_drivers.stances import STANCES

SWING_RATE = math.radians(1200)
"""A second. It passes a brisk arm, and spreads a one-frame glitch over several."""
ROLL_RATE = math.radians(540)
TIP_RATE = math.radians(540)
"""For hands and feet, whose few centimetres are of the size of the sensor's noise."""
WRIST_ROLL_RATE = math.radians(180)
BENDS = (math.sin(math.radians(12)), math.sin(math.radians(35)))
"""Below the first, the way that a limb bends is noise. Above the second, it alone counts."""

_SPINE = [rig.index(joint) for joint in ("hips", "spine", "chest")]
_UPPER_CHEST, _NECK, _HEAD = ([rig.index(joint)] for joint in ("upper_chest", "neck", "head"))
_HIP_SHARES = np.array([[1], [0.75], [0.4]])
"""How far each of `_SPINE` turns with the hips, and not with the shoulders."""
_PARENTS = np.maximum(rig.PARENTS, 0)


def _rest_axes() -> Floats:
    """(22, 3, 3) whose columns lie along each bone, across it, and square to both."""
    along, across = np.tile(Z, (rig.COUNT, 1)), np.tile(Y, (rig.COUNT, 1))
    for bone in ("shoulder", "upper_arm", "lower_arm", "hand"):
        along[rig.pair(bone)], across[rig.pair(bone)] = (Y, -Y), X
    for bone in ("upper_leg", "lower_leg"):
        along[rig.pair(bone)], across[rig.pair(bone)] = -Z, X
    along[rig.pair("foot") + rig.pair("toes")] = unit(rig.REST_OFFSETS[rig.index("left_toes")])
    return np.stack([along, across, cross(along, across)], axis=-1)


_REST = _rest_axes()
AT_FIRST = quat.to_matrix(quat.multiply(quat.about(Z, math.pi), STANCES["n"]))
"""What stands for the frame before the first: facing the sensor, with arms down."""


class Fit:
    """The bodies of one frame. Every array's first axis is theirs.

    `points` (25, 3) are level. `known` (25,) tells which to follow: a bone that ends at another
    keeps its direction. `before` (22, 3, 3) are the `turns` of `seconds` ago.
    """

    def __init__(
        self, points: Floats, known: Floats, offsets: Floats, before: Floats, seconds: Floats
    ) -> None:
        self._points, self._known, self._offsets = points, known[..., None], offsets
        self._before, self._seconds = before @ _REST, seconds[:, None, None]
        self.turns = before.copy()
        self._positions = np.zeros(offsets.shape)
        self._trunk()
        self._arms()
        self._legs()

    def poses(self, confidences: Floats) -> Poses:
        return Poses(self._positions, quat.from_matrix(self.turns), confidences)

    def _trunk(self) -> None:
        hips, shoulders = self._line(*sdk.HIPS), self._line(*sdk.SHOULDERS)
        self._positions[:, _SPINE] = self._points[:, [Joint.SpineBase]]
        left = hips * _HIP_SHARES + shoulders * (1 - _HIP_SHARES)
        self._point(_SPINE, [Joint.SpineMid], left)
        drop = self._offsets[:, rig.pair("upper_leg")].mean(axis=1)
        self._positions[:, 0] -= (self.turns[:, 0] @ drop[..., None])[..., 0]
        for joint in _SPINE[1:]:
            self._place([joint])
        self._aim(_UPPER_CHEST, [Joint.SpineShoulder], shoulders)
        self._aim(_NECK, [Joint.Head])
        self._follow(_HEAD)

    def _arms(self) -> None:
        self._aim(rig.pair("shoulder"), sdk.SHOULDERS)
        self._aim(
            rig.pair("upper_arm"), sdk.ELBOWS, self._bend(sdk.SHOULDERS, sdk.ELBOWS, sdk.WRISTS)
        )
        self._aim(rig.pair("lower_arm"), sdk.WRISTS)
        thumbs = self._bend(sdk.WRISTS, sdk.TIPS, sdk.THUMBS)
        # A wrist turns a quarter each way. A thumb seen beyond that is on the wrong side.
        neutral = self.turns[:, rig.pair("lower_arm")][..., 0]
        thumbs = thumbs * np.clip(1 + 2 * dot(thumbs, neutral), 0, 1)
        self._aim(rig.pair("hand"), sdk.TIPS, thumbs, TIP_RATE, WRIST_ROLL_RATE)

    def _legs(self) -> None:
        self._aim(rig.pair("upper_leg"), sdk.KNEES, -self._bend(sdk.HIPS, sdk.KNEES, sdk.ANKLES))
        self._aim(rig.pair("lower_leg"), sdk.ANKLES)
        self._aim(rig.pair("foot"), sdk.FEET, None, TIP_RATE)
        self._follow(rig.pair("toes"))

    def _line(self, left: int, right: int) -> Floats:
        line = unit(self._points[:, [left]] - self._points[:, [right]])
        return line * self._known[:, [left]] * self._known[:, [right]]

    def _bend(self, starts: list[int], middles: list[int], ends: list[int]) -> Floats:
        """Where the second bone points, across the first. Its length, up to 1, is its worth."""
        start, middle, end = (self._points[:, each] for each in (starts, middles, ends))
        aside = _across(unit(end - middle), unit(middle - start))
        worth = np.clip((length(aside) - BENDS[0]) / (BENDS[1] - BENDS[0]), 0, 1)
        cue: Floats = unit(aside) * worth * self._known[:, middles] * self._known[:, ends]
        return cue

    def _place(self, joints: list[int]) -> None:
        parents = _PARENTS[joints]
        bones = self.turns[:, parents] @ self._offsets[:, joints, :, None]
        self._positions[:, joints] = self._positions[:, parents] + bones[..., 0]

    def _follow(self, joints: list[int]) -> None:
        self._place(joints)
        self.turns[:, joints] = self.turns[:, _PARENTS[joints]]

    def _aim(
        self,
        joints: list[int],
        targets: list[int],
        cue: Floats | None = None,
        swing_rate: float = SWING_RATE,
        roll_rate: float = ROLL_RATE,
    ) -> None:
        self._place(joints)
        self._point(joints, targets, cue, swing_rate, roll_rate)

    def _point(
        self,
        joints: list[int],
        targets: list[int],
        cue: Floats | None,
        swing_rate: float = SWING_RATE,
        roll_rate: float = ROLL_RATE,
    ) -> None:
        before = self._before[:, joints]
        reach = (self._points[:, targets] - self._positions[:, joints]) * self._known[:, targets]
        along = _toward(before[..., 0], reach, swing_rate * self._seconds)
        wanted = _carried(self.turns[:, _PARENTS[joints]] @ _REST[joints], along)
        if cue is not None:
            wanted = _across(cue, along) + wanted * (1 - length(cue))
        across = _toward(_carried(before, along), wanted, roll_rate * self._seconds)
        third = cross(along, across)
        axes = np.stack([along, cross(third, along), third], axis=-1)
        self.turns[:, joints] = axes @ _REST[joints].swapaxes(-1, -2)


def _across(v: Floats, direction: Floats) -> Floats:
    return v - direction * dot(v, direction)


def _toward(start: Floats, goal: Floats, most: Floats) -> Floats:
    """The unit vector `start`, turned toward `goal` by up to `most` radians. Zero is no goal."""
    ahead = dot(goal, start)
    aside = goal - start * ahead
    size = length(aside)
    angle = np.minimum(np.arctan2(size, ahead), most) * (size > 1e-9)
    return unit(start * np.cos(angle) + aside * (np.sin(angle) / np.maximum(size, 1e-9)))


def _carried(axes: Floats, along: Floats) -> Floats:
    """The second of a bone's axes, after the shortest swing that takes the first to `along`."""
    first, second = axes[..., 0], axes[..., 1]
    shift = dot(second, along) / np.maximum(1 + dot(first, along), 1e-9)
    return unit(_across(second - (first + along) * shift, along))
