"""Which way the body faces: the head, the hands and the line of travel each have a vote."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, ramp, spring
from mocap_body.geometry import flat, heading, shorten, wrap
from mocap_body.method import State, Tracking
from mocap_core import quat, rig
from mocap_core.arrays import Floats

MEMORY = np.dtype(
    [
        ("yaw", float),
        ("yaw_speed", float),
        ("attention", float),  # The head's yaw, less its glances
        ("aside_s", float),  # How long the head has been turned from that
        ("hands", complex),
        ("twist", float),
        ("twist_speed", float),
    ]
)

NECK_RANGE = np.radians(70)  # Any further, and the body comes round at once
TWIST_LIMIT = np.radians(105)  # Between the head and the hips, however fast the turn
TURN_LAG_S = 0.12
HANDS_VOTE = 1.6  # For each metre of their spread and reach; the head's vote is 1
HANDS_FADE_S = 0.4  # Their vote outlasts a short loss of tracking
TRAVEL_VOTE = 2.5
WAIST_VOTE = 30.0  # A tracker there all but settles it
CHEST_TWIST = 0.35  # Share of the hands' turn from the hips that the shoulders take
_HANDS = rig.pair("hand")


class Facing(NamedTuple):
    """(players,) radians."""

    yaw: Floats
    turning: Floats
    """The rate of `yaw`, a second."""
    chest: Floats
    """The shoulders' turn from `yaw`."""
    head: Floats
    """The head's turn from `yaw`."""


def start(state: State, tracking: Tracking) -> Facing:
    head = quat.yaw(tracking.trackers.rotation("head"))
    state["attention"] = head
    state["yaw"] = yaw = head + np.angle(
        1 + (HANDS_VOTE * _hands(state, tracking, head) + _waist(tracking)) / heading(head)
    )
    return Facing(yaw, np.zeros_like(yaw), np.zeros_like(yaw), head - yaw)


def turn(state: State, tracking: Tracking, velocity: Values, glance_s: float) -> Facing:
    dt, yaw = tracking.dt, state["yaw"]
    head = quat.yaw(tracking.trackers.rotation("head"))
    hands, speed = _hands(state, tracking, head), np.abs(velocity)

    # A look is no glance if it lasts, or if the hands or the feet are going the same way.
    aside = wrap(head - state["attention"])
    state["aside_s"] = np.where(np.abs(aside) > 0.12, state["aside_s"] + dt, 0)
    hands_aside = (hands / heading(state["attention"])).imag * np.sign(aside)
    meant = np.maximum.reduce(
        [
            ramp(state["aside_s"], glance_s, glance_s + 1.0),
            ramp(np.abs(aside), 0.12, 0.0) * 0.2,
            ramp(hands_aside, 0.08, 0.25),
            ramp(speed, 0.3, 1.0) * 0.6,
        ]
    )
    aside = clamp(aside * np.exp(-dt * meant / 0.12), -NECK_RANGE, NECK_RANGE)
    state["attention"] = head - aside

    # People walk along the line they face, forward or back, unless it is plainly a side-step.
    votes = heading(state["attention"]) + HANDS_VOTE * hands + _waist(tracking)
    along = np.cos(np.angle(velocity / heading(yaw)))
    travel = heading(np.angle(velocity)) * np.sign(along) * ramp(np.abs(along), 0.55, 0.9)
    votes += TRAVEL_VOTE * ramp(speed, 0.25, 1.1) * travel

    spring(yaw, state["yaw_speed"], yaw + np.angle(votes / heading(yaw)), TURN_LAG_S, dt)
    look = wrap(head - yaw)
    yaw += look - clamp(look, -TWIST_LIMIT, TWIST_LIMIT)
    look = wrap(head - yaw)

    twist = CHEST_TWIST * np.angle(0.15 + hands / heading(yaw))
    spring(state["twist"], state["twist_speed"], clamp(twist, -0.5, 0.5), 0.05, dt)
    strain = np.sign(look) * ramp(np.abs(look), 0.6, TWIST_LIMIT) * 0.5
    return Facing(yaw, state["yaw_speed"], state["twist"] + strain, look)


def _waist(tracking: Tracking) -> Values:
    worn = tracking.trackers.confidence("hips") > rig.LOST
    vote: Values = WAIST_VOTE * worn * heading(quat.yaw(tracking.trackers.rotation("hips")))
    return vote


def _hands(state: State, tracking: Tracking, head_yaw: Floats) -> Values:
    """The direction that the hands suggest, as long as it is sure: they hang abreast, or ahead."""
    trackers = tracking.trackers
    hands = flat(trackers.positions[:, _HANDS] - trackers.position("head")[:, None])
    forward = (-1j * (hands[:, 0] - hands[:, 1]) + 0.5 * hands.sum(axis=1)) / tracking.scale
    # Hands that point behind the head are crossed, or behind the back.
    credible = ramp(np.cos(np.angle(forward) - head_yaw), -0.4, 0.1)
    tracked = trackers.confidences[:, _HANDS].min(axis=1) > rig.LOST
    remembered = state["hands"] * np.exp(-tracking.dt / HANDS_FADE_S)
    state["hands"] = vote = np.where(tracked, shorten(forward, 1.0) * credible, remembered)
    return vote
