"""Movements other than shots. Heights are of the wrist above the shoulder, in arm's lengths."""

import math

from mocap_sports import vectors
from mocap_sports.basketball.body import LEVEL, PUSH_STEPS, Body, Past
from mocap_sports.basketball.shot_rule import EXTENDED, LEAST_HEIGHT, OVERHEAD, Stroke
from mocap_sports.game import STEP_S

DRIBBLE_SPEED = 0.85
"""Metres a second, downward. Real pushes peak at 0.9 and more."""
DRIBBLE_STROKE = 0.16
"""Arm's lengths by which the wrist falls below the shoulder."""
PASS_SPEED = 1.1
"""Metres a second, forward."""

_STROKE_STEPS = round(0.35 / STEP_S)


def crossed(body: Body) -> bool:
    """Whether the forearms make an X above the head."""
    left, right = body.arms
    if min(left.height, right.height) < LEAST_HEIGHT or not body.tracked:
        return False
    x, y, _ = vectors.between(left.wrist, right.wrist)
    return y * body.facing[0] - x * body.facing[1] > 0.04 * body.size


def dribble(past: Past, since_last_s: float) -> Stroke | None:
    """One hand, palm down and below the shoulder, has just pushed down and straightened its arm."""
    now = past.now
    for side, arm in enumerate(now.arms):
        falling = (past[8].arms[side].wrist[2] - arm.wrist[2]) / (8 * STEP_S)
        if falling < DRIBBLE_SPEED * now.size or not arm.tracked:
            continue
        steps = round(min(since_last_s / STEP_S, _STROKE_STEPS))
        stroke = [past[ago].arms[side] for ago in range(0, steps + 1, 2)]
        top = max(each.height for each in stroke)
        if (
            -past.push(side, 1, 8)[2] > falling  # The peak has passed
            and arm.height + DRIBBLE_STROKE < top < 0.05
            and min(each.palm[2] for each in stroke) < -LEVEL
            # A runner's hands fall as fast, but with bent elbows and toward the back.
            and arm.extension > 0.82
            and arm.forward > -0.2
            and (-past.push(1 - side, 0, 8)[2] < 0.6 * falling or not now.arms[1 - side].tracked)
        ):
            return Stroke(side, past.push(side, 1, 8), falling / now.size, 1)
    return None


def chest_pass(past: Past) -> Stroke | None:
    """From a hold, an arm has just thrust forward, and no higher than the head."""
    now = past.now
    side = int(now.arms[1].extension >= now.arms[0].extension)
    arm = now.arms[side]
    if past.since_hold_s > 0.15 or arm.extension < EXTENDED or arm.forward < 0.7:
        return None
    ago = max(range(PUSH_STEPS + 1), key=lambda ago: math.hypot(*past.push(side, ago)))
    push, start = past.push(side, ago), past[ago + 2 * PUSH_STEPS]
    speed = math.hypot(*push)
    if (
        vectors.dot(push, now.facing) > PASS_SPEED * now.size
        # Until the hand has all but stopped, it may yet be on its way up to a shot.
        and math.hypot(*past.push(side, steps=4)) < 0.5 * speed
        and arm.height < OVERHEAD
        and start.holding
        and arm.extension > start.arms[side].extension + 0.15
    ):
        return Stroke(side, push, speed / now.size, ago)
    return None
