"""Finding shots by rule: a hold, above the chest, then the hands part or an arm extends."""

import math
from collections import deque
from typing import NamedTuple, Protocol

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.poses import Poses
from mocap_sports.game import STEP_S

HOLD_GAP = (0.08, 0.42)
"""Metres between the wrists. Round a real ball they are 0.27 to 0.35 apart (BallPlay); people
who mime hold them closer."""
HOLD_S = 0.1
BENT = 0.85
"""Shoulder to wrist, over the arm's length, while there is still a push to come."""
EXTENDED = 0.92
LEAST_EXTENSION = 0.1
"""The share of its length by which the shooting arm straightens, however the shot ends."""
PARTING = 0.12
"""Metres by which the wrists move apart to let go."""
RELEASE_WITHIN_S = 0.3
"""From the last instant at which the ball was held above the chest."""
RELEASE_HEIGHT = 0.25
"""Of the wrist above the shoulder, in arm's lengths."""
PUSH_S = 0.1
"""The push is the wrist's fastest stretch of this length: three frames at 30 Hz."""
PUSH_SPEED = (1.0, 10.0)
"""Metres a second. Real shots peak at 2 to 3.7; anything past the top is a tracking glitch."""
PUSH_DEGREES = (20.0, 80.0)
"""Above the level. A flatter push is a pass, and a steeper one is a reach."""

_PUSH_STEPS = round(PUSH_S / STEP_S)
_CHEST = rig.index("upper_chest")
_ARMS = [
    [rig.index(f"{side}_{joint}") for joint in ("upper_arm", "lower_arm", "hand")]
    for side in rig.SIDES
]
_NEEDED = np.array([_CHEST, *_ARMS[0], *_ARMS[1]])


class Release(NamedTuple):
    hand: rig.Side
    push: Floats
    """(3,) the shooting wrist's velocity around its peak, in the world frame."""


class Detector(Protocol):
    """Watches one player. A new one is made whenever their motion restarts."""

    def update(self, pose: Poses) -> Release | None:
        """Takes the pose of the next step."""


class _Arm(NamedTuple):
    wrist: list[float]
    extension: float
    height: float
    """Of the wrist above the shoulder, in arm's lengths."""


class _Instant(NamedTuple):
    arms: tuple[_Arm, _Arm]
    gap: float


class RuleDetector:
    def __init__(self) -> None:
        self._past: deque[_Instant] = deque(maxlen=round((RELEASE_WITHIN_S + PUSH_S) / STEP_S))
        self._held_s = 0.0
        self._since_set_s = math.inf

    def update(self, pose: Poses) -> Release | None:
        if pose.confidences[_NEEDED].min() <= rig.LOST:
            self._forget()
            return None
        joints = pose.positions.tolist()
        left, right = (_arm(*(joints[joint] for joint in arm)) for arm in _ARMS)
        now = _Instant((left, right), math.dist(left.wrist, right.wrist))
        self._past.append(now)
        self._held_s = self._held_s + STEP_S if HOLD_GAP[0] < now.gap < HOLD_GAP[1] else 0.0
        self._since_set_s += STEP_S
        if (
            self._held_s >= HOLD_S
            and (left.wrist[2] + right.wrist[2]) / 2 > joints[_CHEST][2]
            and min(left.extension, right.extension) < BENT
        ):
            self._since_set_s = 0.0
        # Most steps end here, which keeps the rule cheap.
        if self._since_set_s > RELEASE_WITHIN_S or max(left.height, right.height) < RELEASE_HEIGHT:
            return None
        release = self._release(now, _facing(joints))
        if release:
            self._forget()
        return release

    def _release(self, now: _Instant, facing: Floats) -> Release | None:
        if len(self._past) <= _PUSH_STEPS:
            return None
        wrists = np.array([[arm.wrist for arm in instant.arms] for instant in self._past])
        pushes = (wrists[_PUSH_STEPS:] - wrists[:-_PUSH_STEPS]) / (_PUSH_STEPS * STEP_S)
        speeds = np.linalg.norm(pushes, axis=-1)
        peak, side = divmod(int(speeds.argmax()), 2)
        arm, push, speed = now.arms[side], pushes[peak, side], speeds[peak, side]
        before = self._past[peak]
        parted = now.gap > before.gap + PARTING
        degrees = math.degrees(math.atan2(push[2], math.hypot(push[0], push[1])))
        if (
            (parted or arm.extension > EXTENDED)
            and arm.extension > before.arms[side].extension + LEAST_EXTENSION
            and arm.height > RELEASE_HEIGHT
            and speeds[-1, side] < 0.95 * speed  # The peak has passed
            and PUSH_SPEED[0] < speed < PUSH_SPEED[1]
            and PUSH_DEGREES[0] < degrees < PUSH_DEGREES[1]
            and push @ facing > 0
        ):
            return Release(rig.SIDES[side], push)
        return None

    def _forget(self) -> None:
        self._past.clear()
        self._held_s, self._since_set_s = 0.0, math.inf


def _arm(shoulder: list[float], elbow: list[float], wrist: list[float]) -> _Arm:
    reach = max(math.dist(shoulder, elbow) + math.dist(elbow, wrist), 0.01)
    return _Arm(wrist, math.dist(shoulder, wrist) / reach, (wrist[2] - shoulder[2]) / reach)


def _facing(joints: list[list[float]]) -> Floats:
    left, right = joints[_ARMS[0][0]], joints[_ARMS[1][0]]
    return np.array([left[1] - right[1], right[0] - left[0], 0.0])
