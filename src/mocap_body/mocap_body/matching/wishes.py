"""What to search for: the features that the trackers call for, and the legs as they stand."""

import numpy as np

from mocap_body.curves import Values, clamp, follow, mix, ramp
from mocap_body.geometry import flat, heading, raised, shorten
from mocap_body.learned import senses
from mocap_body.matching import features
from mocap_body.matching.database import Database
from mocap_body.matching.features import (
    AHEAD_S,
    FACING,
    FEET,
    FOOT_SPEEDS,
    HEAD,
    HEAD_SPEED,
    LEGS,
    PATH,
)
from mocap_body.method import State, Tracking
from mocap_core import quat, rig
from mocap_core.arrays import Floats
from mocap_core.poses import Poses

MEMORY = np.dtype(
    [
        ("senses", senses.MEMORY),
        ("travel", complex),  # The last wish's velocity
        ("passing", complex),  # The recent mean of one wished foot's speed past the other
        ("doubt", float),  # 2 less how much that speed varies, for the speed of travel
        ("feet", float, (2, 3)),  # The last body's, as features
        ("calm", bool),  # Standing at ease: both feet stay down, however the clip may fidget
    ]
)

CONTINUITY, SHARED_CONTINUITY = 0.4, 0.3
"""The present pose's share in the query: of how the legs differ, and of their mean."""
HALF_STEP_S, LONGEST_HALF_STEP = 0.4, 0.35  # How far from under the head a walker's feet get
DOUBTFUL = (1.2, 1.65)
SIDEWAYS = 3.0
"""A side-step is slow, and unless it is overstated it loses to clips that only sway."""
CALM_SPEED, CALM_FOOT_SPEED, CALM_REACH = 0.38, 0.9, 0.26  # Above the sway of someone standing

_TRACKERS = [rig.index(joint) for joint in rig.THREE_POINTS]
_FEET = rig.pair("foot")


def predict(state: State, tracking: Tracking, database: Database) -> Floats:
    """(players, features.COUNT, 3) in the world's axes."""
    trackers, sensed = tracking.trackers, state["senses"]
    points = trackers.positions[:, _TRACKERS]
    points[..., 2] -= _footing(tracking, state["travel"])[:, None]
    tracked = trackers.confidences[:, _TRACKERS] > rig.LOST
    dt = np.where(sensed["tracked"][:, 0], tracking.dt, 1 / 60)
    turns = trackers.rotations[:, _TRACKERS]
    inputs = senses.sense(sensed, points, turns, tracked, tracking.scale, dt)
    wish = features.turned(database.predict(inputs), sensed["heading"])
    wish[:, HEAD, 2] = points[:, 0, 2] / tracking.scale
    state["travel"] = flat(wish[:, HEAD_SPEED])
    if (worn := trackers.confidence("hips") > rig.LOST).any():
        wish[worn, FACING] = raised(heading(quat.yaw(trackers.rotation("hips")[worn])), 0)

    passing = np.diff(flat(wish[:, FOOT_SPEEDS]))[:, 0]
    varying = np.abs(passing - follow(state["passing"], passing, 0.4, dt))
    clarity = (varying + 0.1) / (np.abs(flat(wish[:, HEAD_SPEED])) + 0.01)
    follow(state["doubt"], np.maximum(2 - clarity, 0), 0.25, dt)
    return wish


def _footing(tracking: Tracking, travel: Values) -> Floats:
    """The height from which the head's is measured.

    Someone who walks on a slope sinks to reach the lower foot. Read as on level ground, that would
    call for a long, low stride, whose lower foot would be further out of reach still.
    """
    head, scale = tracking.trackers.position("head"), tracking.scale
    half_step = shorten(HALF_STEP_S * travel, LONGEST_HALF_STEP) * scale
    spots = flat(head)[:, None] + half_step[:, None] * np.array([0, 1, -1])
    heights = tracking.ground(raised(spots, 0)[..., :2])
    return clamp(head[:, 2] - rig.REST_HEAD_HEIGHT * scale, heights.min(axis=1), heights[:, 0])


def query(state: State, wish: Floats, playing: Floats) -> Floats:
    """The wish, drawn toward the features of the frame that is `playing`. Both are used up.

    The network knows where the legs are on average. Which one leads it can tell only from a swing
    of the arms or a bob of the head. Without those, the legs and the path go on as they are.
    """
    doubt = ramp(state["doubt"], *DOUBTFUL)[:, None, None]
    facing = flat(wish[:, FACING])
    travel = flat(wish[:, HEAD_SPEED]) / facing
    steady = raised(((travel.real + 1j * SIDEWAYS * travel.imag) * facing)[:, None] * AHEAD_S, 0)
    wish[:, PATH] = mix(wish[:, PATH], steady, doubt)

    playing[:, FEET] = state["feet"]
    gaps = (playing - wish)[:, LEGS].reshape(len(wish), -1, 2, 3)
    shared = gaps.mean(axis=2, keepdims=True)
    pull = SHARED_CONTINUITY * shared + mix(CONTINUITY, 1.0, doubt)[..., None] * (gaps - shared)
    settled = ramp(state["senses"]["age_s"], 0.2, 0.6)  # A newcomer's pose was only a guess
    wish[:, LEGS] += pull.reshape(len(wish), -1, 3) * settled[:, None, None]
    return wish


def observe(
    state: State, tracking: Tracking, wish: Floats, bodies: Poses, contacts: Floats
) -> None:
    """Notes where the feet ended up."""
    head = tracking.trackers.position("head")[:, :2]
    origin = np.column_stack([head, tracking.ground(head)])[:, None]
    state["feet"] = feet = (bodies.positions[:, _FEET] - origin) / tracking.scale[:, None, None]
    speed = np.abs(flat(wish[:, HEAD_SPEED]))
    state["calm"] |= (contacts.min(axis=1) > 0.9) & (speed < 0.6 * CALM_SPEED)
    state["calm"] &= (
        (speed < CALM_SPEED)
        & (np.abs(flat(wish[:, FOOT_SPEEDS])).max(axis=1) < CALM_FOOT_SPEED)
        & (np.abs(flat(feet - wish[:, FEET]).mean(axis=1)) < CALM_REACH)
    )
