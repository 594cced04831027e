"""Finding shots by rule. Heights are of the wrist above the shoulder, in arm's lengths."""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mocap_sports import vectors
from mocap_sports.basketball.body import PUSH_STEPS, Past
from mocap_sports.game import STEP_S
from mocap_sports.vectors import Vector

RELEASE_WITHIN_S = 0.35
"""From the end of the hold."""
LAYUP_WITHIN_S = 1.2
"""A lay-up is gathered in two hands, and carried for two strides in one."""
EXTENDED = 0.88
"""Shoulder to wrist, over the arm's length: an elbow at 123 degrees."""
SHORT_ARMED = 0.78
"""Some never straighten the arm, and an arm inferred from a controller may be too long to."""
LEAST_EXTENSION = 0.1
"""The share of its length by which the shooting arm straightens."""
LEAST_HEIGHT = 0.25
OVERHEAD = 0.45
"""A push from below the shoulders must end this high, or it is a pass."""
LAYUP_HEIGHT = 0.7
PUSH_SPEED = (1.1, 8.0)
"""Metres a second. Real shots peak at 1.7 to 3.7."""
RUNNING = 1.4
"""Metres a second along the floor. Faster than this, two raised hands are only gathering."""
FLICK = 3.0
"""Radians a second at which the palm tips forward."""
LEG_DRIVE = 0.4
"""Metres a second at which the hips rise."""
PARTED_S = 0.15
"""A guide hand that has been off the ball for longer has left the shot to the other."""

_STROKE_STEPS = round(0.25 / STEP_S)
_WIND_UP_STEPS = round(0.4 / STEP_S)


class Stroke(NamedTuple):
    """A wrist's latest upward movement."""

    side: int
    push: Vector
    """Its velocity over its fastest 0.1 s. By the release it has slowed, and points elsewhere."""
    speed: float
    """Of that, for a player of size 1."""
    ago: int
    """Steps since the end of that stretch."""


class Release(NamedTuple):
    stroke: Stroke
    style: Literal["set", "jump", "layup"]


def stroke_of(past: Past, side: int) -> Stroke:
    """Looks no further back than the last lull, since lifting the ball can be the faster part."""
    best = Stroke(side, vectors.ZERO, 0.0, 0)
    for ago in range(_STROKE_STEPS):
        push = past.push(side, ago)
        speed = math.hypot(*push) / past.now.size if push[2] > 0 else 0.0
        if speed > best.speed:
            best = Stroke(side, push, speed, ago)
        elif speed < 0.8 * best.speed:
            break
    return best


def hand_spin(past: Past, side: int) -> Vector:
    """The palm's angular velocity over the last 0.1 s, in radians a second."""
    a, b = past[PUSH_STEPS].arms[side].palm, past.now.arms[side].palm
    axis = vectors.unit(vectors.cross(a, b))
    radians = math.radians(vectors.angle_at(vectors.ZERO, a, b))
    return vectors.add(vectors.ZERO, axis, radians / (PUSH_STEPS * STEP_S))


def release_of(past: Past, stroke: Stroke) -> Release:
    if _is_layup(past, stroke.side):
        return Release(stroke, "layup")
    return Release(stroke, "jump" if past.now.airborne else "set")


def rising_hands(past: Past) -> Iterator[Stroke]:
    """The strokes that could be a shot's, the straighter arm's first."""
    arms = past.now.arms
    for side in (0, 1) if arms[0].extension > arms[1].extension else (1, 0):
        # Most steps end here, which keeps detection cheap.
        if arms[side].height > LEAST_HEIGHT and arms[side].extension > SHORT_ARMED:
            stroke = stroke_of(past, side)
            if PUSH_SPEED[0] < stroke.speed < PUSH_SPEED[1]:
                yield stroke


def ends_high(past: Past, stroke: Stroke) -> bool:
    start, end = (past[ago].arms[stroke.side] for ago in (stroke.ago + PUSH_STEPS, 0))
    return end.height > OVERHEAD or start.height > 0.1


def find(past: Past) -> Release | None:
    """The shot that leaves the hand in this step, if there is one."""
    for stroke in rising_hands(past):
        if _lays_up(past, stroke) or (_pushes_up(past, stroke) and _is_shot(past, stroke)):
            return release_of(past, stroke)
    return None


def _pushes_up(past: Past, stroke: Stroke) -> bool:
    """Whether a player who is not running has just pushed a hand up in front of them."""
    now, arm = past.now, past.now.arms[stroke.side]
    return (
        math.hypot(*past.push(stroke.side)) < 0.93 * math.hypot(*stroke.push)  # Past the peak
        and math.hypot(*past.travel(stroke.ago)) < RUNNING * now.size
        and arm.forward > 0.1
        and arm.outward < 0.6
        and vectors.elevation(stroke.push) > 15
        and ends_high(past, stroke)
    )


def _is_shot(past: Past, stroke: Stroke) -> bool:
    """Whether the arm straightened with the ball on it: from a hold, or on the palm alone."""
    side, arm = stroke.side, past.now.arms[stroke.side]
    wind_up = [past[ago] for ago in range(stroke.ago, stroke.ago + _WIND_UP_STEPS, 2)]
    bent = min(wind_up, key=lambda body: body.arms[side].extension)
    if arm.extension < bent.arms[side].extension + LEAST_EXTENSION:
        return False
    if (
        past.since_hold_s < RELEASE_WITHIN_S
        and bent.holding
        and sum(body.holding for body in wind_up) > len(wind_up) / 2
        and max(body.arms[1 - side].height for body in wind_up) > -0.1
    ):
        return _is_meant(past, stroke)
    return (
        sum(body.arms[side].upturned for body in wind_up) > len(wind_up) / 2
        and arm.extension > EXTENDED
        and arm.height > OVERHEAD
        and arm.forward > max(arm.outward, 0.3)
        and vectors.dot(vectors.unit(stroke.push), past.now.facing) > 0.2
        and _is_flicked(past, side)
    )


def _is_flicked(past: Past, side: int) -> bool:
    x, y, _ = past.now.facing
    return vectors.dot(hand_spin(past, side), (-y, x, 0.0)) > FLICK


def _is_meant(past: Past, stroke: Stroke) -> bool:
    """Any one of four cues may be absent from a shot, but a stretch or a reach has none."""
    now, side = past.now, stroke.side
    arm, guide = now.arms[side], now.arms[1 - side]
    rise = past[stroke.ago].hips[2] - past[stroke.ago + 2 * PUSH_STEPS].hips[2]
    forward = vectors.dot(vectors.unit(stroke.push), now.facing)
    flicked = _is_flicked(past, side)
    driven = rise / (2 * PUSH_STEPS * STEP_S) > LEG_DRIVE * now.size or now.airborne
    leading = arm.extension > guide.extension + 0.08
    if arm.extension < EXTENDED:
        return flicked and forward > 0 and (driven or leading)
    if past.since_hold_s > PARTED_S:
        return flicked or (leading and forward > 0)
    if leading:
        return True
    # Two hands alike: a grab goes straight up, and closes on something.
    closing = now.gap < past[stroke.ago + PUSH_STEPS].gap - 0.05
    brisk = forward > 0.2 and stroke.speed > 1.45
    return arm.forward > 0.3 and (flicked or brisk or (driven and forward > 0 and not closing))


def _is_layup(past: Past, side: int) -> bool:
    """One hand high and the other away, in a jump from a run."""
    now, run_up = past.now, past.travel(_WIND_UP_STEPS)
    return (
        now.arms[side].height > now.arms[1 - side].height + 0.5
        and math.hypot(*run_up) > 0.8 * now.size
        and (any(past[ago].airborne for ago in range(0, _WIND_UP_STEPS, 4)) or not now.feet)
    )


def _lays_up(past: Past, stroke: Stroke) -> bool:
    """The ball goes as the hand reaches the top of its rise."""
    now = past.now
    arm = now.arms[stroke.side]
    return (
        arm.height > LAYUP_HEIGHT
        and arm.extension > EXTENDED
        and arm.forward > 0.2
        and past.push(stroke.side, steps=4)[2] < 0.8 * now.size
        and past.since_hold_s < LAYUP_WITHIN_S
        and _is_layup(past, stroke.side)
    )
