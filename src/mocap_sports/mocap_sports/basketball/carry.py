"""Where the ball is while a player has it: between two hands, or else against one palm."""

import math

from mocap_core import rig
from mocap_sports import vectors
from mocap_sports.basketball.body import SMALLEST_GRIP, Body
from mocap_sports.basketball.court import BALL
from mocap_sports.vectors import Vector

LETTING_GO = (0.38, 0.54)
"""Metres between the wrists over which the ball passes from two hands to one."""
BODY_CLEARANCE = (0.14, 0.26)
"""Metres from the spine to a ball that is deep in the body, and to one that is clear of it."""

_KNEES = rig.pair("lower_leg")
_CHEST, _HEAD = rig.index("chest"), rig.index("head")


def carried(body: Body, side: int) -> Vector:
    """The ball's centre. It moves smoothly with the pose; `side` keeps it if the hands part."""
    left, right = body.arms
    if not (left.tracked or right.tracked):
        return vectors.add(body.joints[_CHEST], body.facing, BODY_CLEARANCE[1])
    middle = vectors.mix(left.hand, right.hand)
    together = body.tracked * (
        1 - vectors.ramp(body.gap / max(body.size, SMALLEST_GRIP), *LETTING_GO)
    )
    # Hands that hang at the sides are close together too, but the body is between them.
    together *= _clear_of_body(body, middle) if together else 0
    if together == 1:
        return middle
    arm = body.arms[side if body.tracked else right.tracked]
    # A palm that faces the body has the ball roll round to the front of the hand.
    squeezed = 1 - _clear_of_body(body, vectors.add(arm.hand, arm.palm, BALL.radius))
    outward = vectors.unit(vectors.add(arm.palm, body.facing, 3 * squeezed))
    return vectors.mix(vectors.add(arm.hand, outward, BALL.radius + 0.01), middle, together)


def _clear_of_body(body: Body, point: Vector) -> float:
    """From 0 to 1, taking the body as a line from between the knees to the head."""
    distance = math.inf
    left_knee, right_knee = (body.joints[knee] for knee in _KNEES)
    for end in (vectors.mix(left_knee, right_knee), body.joints[_HEAD]):
        bone = vectors.between(body.hips, end)
        along = vectors.dot(vectors.between(body.hips, point), bone)
        share = vectors.ramp(along, 0, vectors.dot(bone, bone) or 1)
        distance = min(distance, math.dist(point, vectors.add(body.hips, bone, share)))
    return vectors.ramp(distance, *BODY_CLEARANCE)
