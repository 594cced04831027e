"""Where the ball is while a player has it: between two hands, or else against one palm."""

import math

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Z, cross, unit
from mocap_core.poses import Poses
from mocap_sports.basketball.court import BALL

PALM = 0.08
"""Metres from the wrist to the middle of the palm."""
LETTING_GO = (0.36, 0.52)
"""Metres between the wrists over which the ball passes from two hands to one."""
BODY_CLEARANCE = (0.14, 0.26)
"""Metres from the spine to a ball that is deep in the body, and to one that is clear of it."""

_WRISTS = [rig.index(f"{side}_hand") for side in rig.SIDES]
_ELBOWS = [rig.index(f"{side}_lower_arm") for side in rig.SIDES]


def wrists_of(pose: Poses) -> Floats:
    """(2, 3), left then right."""
    return pose.positions[_WRISTS]


def two_handed(pose: Poses) -> float:
    """From 0, with the ball in one hand, to 1, with it midway between both."""
    together = 1 - _ramp(math.dist(*wrists_of(pose).tolist()), *LETTING_GO)
    if not together or pose.confidences[_WRISTS].min() <= rig.LOST:
        return 0.0
    # Hands that hang at the sides are close together too, but the body is between them.
    return together * _clear_of_body(pose, _palms(pose).mean(axis=0))


def carried(pose: Poses, hand: rig.Side) -> Floats:
    """The ball's centre (3,). It moves smoothly with the pose; `hand` keeps it if they part."""
    facing = quat.rotate(pose.rotation("upper_chest"), X)
    tracked = pose.confidences[_WRISTS] > rig.LOST
    if not tracked.any():
        return pose.position("chest") + facing * BODY_CLEARANCE[1]
    side = rig.SIDES.index(hand) if tracked.all() else int(tracked.argmax())
    palms = _palms(pose)
    # In the rig's T-pose the palms face down.
    outward = quat.rotate(pose.rotations[_WRISTS[side]], -Z)
    # A palm that faces the body has the ball roll round to the front of the hand.
    squeezed = 1 - _clear_of_body(pose, palms[side] + outward * BALL.radius)
    level_facing = unit(cross(Z, cross(facing, Z)))
    one = palms[side] + unit(outward + level_facing * 3 * squeezed) * (BALL.radius + 0.01)
    centre: Floats = one + (palms.mean(axis=0) - one) * two_handed(pose)
    return centre


def _palms(pose: Poses) -> Floats:
    wrists = wrists_of(pose)
    return wrists + unit(wrists - pose.positions[_ELBOWS]) * PALM


def _clear_of_body(pose: Poses, point: Floats) -> float:
    """From 0 to 1, taking the body as a line from between the knees to the head."""
    knees = (pose.position("left_lower_leg") + pose.position("right_lower_leg")) / 2
    line = np.array([knees, pose.position("hips"), pose.position("head")])
    starts, bones = line[:-1], np.diff(line, axis=0)
    along = ((point - starts) * bones).sum(axis=1) / np.maximum((bones**2).sum(axis=1), 1e-6)
    nearest = starts + bones * along.clip(0, 1)[:, None]
    return _ramp(float(np.linalg.norm(point - nearest, axis=1).min()), *BODY_CLEARANCE)


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
