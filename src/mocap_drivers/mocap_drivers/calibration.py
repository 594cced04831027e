"""Floor, facing and height, from performers who stand in a known pose."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, unit
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers.steadying import joined_to_hips

STATURE_PER_HEAD_HEIGHT = rig.REST_STATURE / rig.REST_HEAD_HEIGHT
STILL_M = 0.06
"""Most that the head or a hand may stray from its middle, on average. Sway is 1 to 2 cm."""
T_SPAN = 0.6
"""Wrists further apart than this times the head's height are out: 0.92 in a T, 0.25 in an N."""
ARMS_DOWN = 0.3
"""Wrists this far below the head, times its height, are down: 0.1 in a T, 0.45 in an N."""

_FEET = [rig.index(f"{side}_{joint}") for side in rig.SIDES for joint in ("foot", "toes")]
_ENDS = [rig.index(joint) for joint in ("head", "left_foot", "right_foot")]
_ARMS = [
    rig.index(f"{side}_{joint}")
    for side in rig.SIDES
    for joint in ("upper_arm", "lower_arm", "hand")
]
_ABOVE_FLOOR = Poses.t_pose().positions[_FEET, 2]


@dataclass(frozen=True)
class Calibration:
    """A source's space is scaled, turned about z, then shifted."""

    scale: float = 1.0
    turn: float = 0.0
    """Degrees."""
    shift: tuple[float, float, float] = (0.0, 0.0, 0.0)
    head_height: float = 0.0
    """Standing, for a performer whose bones are not known; otherwise 0."""
    device: Any = None
    """The device's own part."""

    def __str__(self) -> str:
        parts = [
            f"floor moved by {100 * self.shift[2]:+.0f} cm",
            f"turned {self.turn:+.0f} degrees",
        ]
        if self.scale != 1:
            parts.append(f"scaled by {self.scale:.2f}")
        if self.head_height:
            parts.append(f"performer {self.head_height * STATURE_PER_HEAD_HEIGHT:.2f} m tall")
        return ", ".join(parts)


class _Standing(NamedTuple):
    name: str
    pose: Poses
    """The middle of what was seen."""

    def sees(self, *joints: str) -> bool:
        return all(self.pose.confidence(joint) > rig.LOST for joint in joints)

    @property
    def head_height(self) -> float | None:
        """By the bones, if they are known."""
        if not joined_to_hips(self.pose.confidences > rig.LOST)[_ENDS].all():
            return None
        return self.pose.standing_head_height()


def measure(frames: Sequence[BodyFrame], stance: str, height: float = 0.0) -> Calibration:
    """What puts these performers on the floor about the origin, facing +x, `height` metres tall.

    They share one correction, so that they keep their places among each other.
    """
    people = _standing(frames)
    if height and len(people) > 1:
        raise MocapError(f"a height fits one performer, and there are {len(people)}")
    for person in people:
        _check_stance(person, stance)
    first, wanted = people[0], height / STATURE_PER_HEAD_HEIGHT
    by_bones, head_z = first.head_height, float(first.pose.position("head")[2])
    scale, head_height = wanted / by_bones if wanted and by_bones else 1.0, 0.0
    floors = [_floor(person.pose, size) for person in people if (size := person.head_height)]
    if floors:
        floor = float(np.mean(floors))
    else:
        # With no feet to go by, either the height tells the floor, or the floor the height.
        floor = head_z - wanted if wanted else 0.0
        head_height = head_z - floor if len(people) == 1 and head_z - floor > 0.5 else 0.0

    forward = np.sum([_forward(person, stance) for person in people], axis=0)
    if np.hypot(*forward) < 0.7 * len(people):
        raise MocapError("the performers face different ways")
    turn = -math.degrees(math.atan2(forward[1], forward[0]))
    middles = [each.pose.position("hips" if each.sees("hips") else "head") for each in people]
    x, y, _ = -scale * Placement(yaw_degrees=turn).points(np.mean(middles, axis=0))
    return Calibration(scale, turn, (float(x), float(y), -scale * floor), head_height)


def _standing(frames: Sequence[BodyFrame]) -> list[_Standing]:
    seen = defaultdict(list)
    for frame in frames:
        for row, (id, name) in enumerate(zip(frame.ids, frame.names, strict=True)):
            if frame.poses.confidence("head")[row] > rig.LOST:
                seen[frame.origin.source, id, name].append(frame.poses[row])
    if not seen:
        raise MocapError("no performer is in sight")
    return [_middle(name, Poses.stack(poses)) for (_, _, name), poses in seen.items()]


def _middle(name: str, poses: Poses) -> _Standing:
    positions, confidences = np.median(poses.positions, axis=0), np.median(poses.confidences, 0)
    strays = np.linalg.norm(poses.positions - positions, axis=-1)
    for joint in map(rig.index, rig.THREE_POINTS):
        seen = poses.confidences[:, joint] > rig.LOST
        if confidences[joint] > rig.LOST and strays[seen, joint].mean() > STILL_M:
            raise MocapError(f"{name} is moving: stand still for two seconds")
    return _Standing(name, Poses(positions, poses.rotations[len(poses) // 2], confidences))


def _check_stance(person: _Standing, stance: str) -> None:
    # An arm that lacks a sensor hangs, whatever the performer does.
    guessed = person.pose.confidences[_ARMS] == rig.INFERRED
    if guessed.any() or not person.sees(*rig.THREE_POINTS):
        return
    head, left, right = map(person.pose.position, rig.THREE_POINTS)
    size = person.head_height or rig.REST_HEAD_HEIGHT
    out = np.linalg.norm(left - right) > T_SPAN * size
    down = head[2] - max(left[2], right[2]) > ARMS_DOWN * size
    if stance == "t" and (down or not out):
        raise MocapError(f"{person.name} is not in a T pose: hold both arms straight out")
    if stance == "n" and (out or not down):
        raise MocapError(f"{person.name} is not in an N pose: let both arms hang")


def _floor(pose: Poses, head_height: float) -> float:
    soles = pose.positions[_FEET, 2] - _ABOVE_FLOOR * head_height / rig.REST_HEAD_HEIGHT
    return float(soles[pose.confidences[_FEET] > rig.LOST].min())


def _forward(person: _Standing, stance: str) -> Floats:
    """(2,) square to the line through the shoulders, or the hands; failing those, the gaze."""
    for joint in ("upper_arm", "hand") if stance == "t" else ("upper_arm",):
        if person.sees(left := f"left_{joint}", right := f"right_{joint}"):
            x, y, _ = person.pose.position(left) - person.pose.position(right)
            return unit(np.array([y, -x]))
    yaw = float(quat.yaw(person.pose.rotation("head")))
    return np.array([math.cos(yaw), math.sin(yaw)])
