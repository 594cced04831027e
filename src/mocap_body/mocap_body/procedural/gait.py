"""Footsteps: when each foot lifts, where it lands and how it gets there.

A planted foot does not move, so it cannot slide. A stride clock starts when the centre of mass
is about to leave the support, swings the feet in turn, and stops when no step is needed.
"""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, arrive, clamp, follow, ramp
from mocap_body.method import State, Tracking
from mocap_body.procedural import rhythm
from mocap_body.procedural.geometry import SIDE, heading, raised, shorten, wrap
from mocap_body.procedural.torso import Stance, Trunk
from mocap_core import rig
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype(
    [
        ("age_s", float),
        ("centre", complex),
        ("velocity", complex),
        ("pace", float),
        ("phase", float),  # Of the stride; the left foot lands at 0 and the right at 0.5
        ("walking", bool),  # Whether the clock runs
        ("flying", bool),
        ("rhythm", rhythm.MEMORY),
        ("spot", complex, 2),  # Under the middle of each foot
        ("spot_speed", complex, 2),
        ("goal", complex, 2),
        ("yaw", float, 2),
        ("floor", float, 2),
        ("swinging", bool, 2),
        ("progress", float, 2),  # Of the swing, from 0 to 1
        ("arc", float, 2),
    ]
)

# The gait of an average adult at each pace, in metres a second. Others' scale with their size.
PACES = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 4.0, 7.0)
STEPS_A_SECOND = (1.7, 1.55, 1.7, 1.95, 2.3, 2.6, 2.9, 3.8)
GROUNDED_SHARES = (0.64, 0.64, 0.62, 0.59, 0.5, 0.38, 0.29, 0.22)
ARC_HEIGHTS = (0.03, 0.035, 0.04, 0.05, 0.1, 0.18, 0.32, 0.45)
HALF_WIDTHS = (0.105, 0.09, 0.075, 0.07, 0.065, 0.06, 0.055, 0.055)

MID_FOOT = 0.05  # Ahead of the ankle; the weight rests here
TOE_OUT = np.radians(8)
NARROWEST = 0.11  # Between the middles of the feet, across the body
SUPPORT_MARGIN = 0.1  # Around the line between the feet
BALANCE_LOOKAHEAD_S = 0.25
STEP_TO_TURN = np.radians(42)
MOST_TWIST = np.radians(65)  # Beyond this a planted foot swivels
LONGEST_TRAIL = 0.56  # A planted foot this far from the centre leaves, whatever the clock says
TIPTOE = 0.07  # A head higher than this above standing height is in the air
GRAVITY = 9.81


class Feet(NamedTuple):
    """(players, 2) each foot as if it were level; the legs add its roll."""

    spot: Values
    yaw: Floats
    floor: Floats
    lift: Floats
    swinging: Bools
    progress: Floats
    advance: Floats
    """(players,) forward speed, scaled to an average adult."""


def start(state: State, tracking: Tracking, trunk: Trunk) -> None:
    across = 1j * heading(trunk.yaw) * tracking.scale * HALF_WIDTHS[0]
    state["centre"] = trunk.centre
    state["spot"] = state["goal"] = trunk.centre[:, None] + across[:, None] * SIDE
    state["yaw"] = trunk.yaw[:, None] + TOE_OUT * SIDE
    state["floor"] = _ground(tracking, state["spot"])
    rhythm.start(state["rhythm"], tracking, trunk.yaw)


def stance(state: State) -> Stance:
    left, right = state["spot"].T
    return Stance((left + right) / 2, state["floor"].mean(axis=1), state["velocity"], left - right)


def step(state: State, tracking: Tracking, trunk: Trunk) -> Feet:
    dt, scale = tracking.dt, tracking.scale
    state["age_s"] += dt
    # Someone who joins on the move has a velocity from their second frame.
    lag = np.minimum(0.08, state["age_s"] / 3)
    velocity = follow(state["velocity"], (trunk.centre - state["centre"]) / dt, lag, dt)
    state["centre"] = trunk.centre
    beat = rhythm.listen(state["rhythm"], tracking, trunk.yaw)

    # From here on, `travel` and `places` are in the body's frame and an average adult's metres.
    frame = heading(trunk.yaw) * scale
    travel = velocity / frame * np.sqrt(scale)
    places = (state["spot"] - trunk.centre[:, None]) / frame[:, None]
    jog = ramp(beat.bounce, 0.25, 0.45) * ramp(np.abs(travel), 0.5, 1.2) * 2.5
    pace = np.maximum(np.hypot(travel.real, 1.6 * travel.imag), jog)
    pace = follow(state["pace"], pace, lag, dt)
    grounded = np.interp(pace, PACES, GROUNDED_SHARES)
    stride_rate = np.interp(pace, PACES, STEPS_A_SECOND) / 2 / np.sqrt(scale)
    homes = 1j * np.interp(pace, PACES, HALF_WIDTHS)[:, None] * SIDE

    clearance, fall_s = _flight(state, tracking, beat.speed[:, 1] * scale)
    claims = rhythm.phasors(beat, stride_rate, ramp(pace, 1.7, 2.5))
    left_s = _run_clock(
        state, dt, trunk.yaw, places, travel, claims, stride_rate, grounded, clearance > 0
    )
    left_s = np.where(state["flying"][:, None], fall_s[:, None], left_s)

    # A foot lands where the body will pass over it, a little before the middle of its stance.
    lead = shorten(0.44 * velocity / frame * grounded / stride_rate, 0.36) * ~state["flying"]
    goals = (velocity / frame)[:, None] * left_s + lead[:, None] + homes
    _swing(state, tracking, trunk, _uncrossed(goals, state, trunk, frame), left_s)

    arc = np.interp(pace, PACES, ARC_HEIGHTS) * scale
    follow(state["arc"], arc[:, None], 0.1, dt[:, None])
    t = state["progress"]
    lift = state["arc"] * t**1.5 * (1 - t) ** 2 / 0.0916  # Peaks at 1, before half-way
    tuck = 0.3 * np.tanh(clearance**2 / 0.08)
    return Feet(
        _passing(state, frame),
        state["yaw"],
        state["floor"],
        np.maximum(lift, (clearance + tuck * scale)[:, None]),
        state["swinging"],
        t,
        travel.real,
    )


def _flight(state: State, tracking: Tracking, climb: Floats) -> tuple[Floats, Floats]:
    """How far the head is above its reach on tiptoe, and the seconds until it falls back there."""
    reach = state["floor"].max(axis=1) + (rig.REST_HEAD_HEIGHT + TIPTOE) * tracking.scale
    clearance = np.maximum(tracking.trackers.position("head")[:, 2] - reach, 0)
    fall_s = (climb + np.sqrt(climb**2 + 2 * GRAVITY * clearance)) / GRAVITY
    return clearance, clamp(fall_s, 0, 0.6) + 0.04


def _run_clock(
    state: State,
    dt: Floats,
    yaw: Floats,
    places: Values,
    travel: Values,
    claims: Values,
    stride_rate: Floats,
    grounded: Floats,
    flying: Bools,
) -> Floats:
    """Lifts the feet whose turn it is, and returns (players, 2) seconds until each lands."""
    swinging, speed = state["swinging"], np.abs(travel)
    twist = wrap(yaw[:, None] + TOE_OUT * SIDE - state["yaw"])
    balance = travel * BALANCE_LOOKAHEAD_S
    stride = places[:, 0] - places[:, 1]
    needed = (
        (_outside_support(balance, places) > SUPPORT_MARGIN)
        | (np.abs(twist).max(axis=1) > STEP_TO_TURN)
        | (stride.imag < NARROWEST / 2)
        | (np.abs(stride) > 0.55)
    )
    # Once under way it takes less to keep going, so a walk ends with the feet side by side.
    untidy = (speed > 0.25) | (np.abs(stride - 2j * HALF_WIDTHS[0]) > 0.17)
    untidy |= np.abs(twist).max(axis=1) > STEP_TO_TURN / 2

    landed = state["flying"] & ~flying
    state["flying"] = flying
    starting = (needed & ~state["walking"] & ~swinging.any(axis=1) & ~flying) | (
        landed & (speed > 1)
    )
    # The foot to go first is the one left behind, or on the side of the turn or side-step.
    trailing = -(places * travel.conj()[:, None]).real / np.maximum(speed, 0.3)[:, None]
    room = ramp(stride.imag, 0.4, 0.25)[:, None]
    eager = (
        trailing
        + SIDE
        * (
            room * 0.6 * balance.imag[:, None] * 4 * ramp(np.abs(travel.imag), 0.15, 0.35)[:, None]
            + 0.1 * twist
        )
        + 0.1 * np.abs(twist)
    )
    eager += SIDE * -0.1 * (claims[:, :1] * heading(-2 * np.pi * 0.3)).real
    first = np.where(eager[:, 0] >= eager[:, 1], 0.0, 0.5)
    state["phase"] = np.where(starting, grounded + first, state["phase"])
    walking = (state["walking"] | starting) & ~flying

    stretch = np.where(swinging, 0, np.abs(places) * (trailing > 0))
    pull = rhythm.hurry(claims, state["phase"]) * ramp(speed, 0.15, 0.5)
    pull = np.maximum(pull, 2 * ramp(stretch.max(axis=1), 0.3, 0.62) - 1)
    rate = stride_rate * (1 + clamp(pull, -0.5, 1.0))
    phases = (state["phase"][:, None] + (0.0, 0.5)) % 1
    advance = rate * dt * walking
    state["phase"] = (state["phase"] + advance) % 1

    due = (phases + advance[:, None] >= grounded[:, None]) & (phases < 0.85) & ~swinging
    walking &= needed | untidy | ~due.any(axis=1) | swinging.any(axis=1)
    state["walking"] = walking
    lifting = (due | (stretch > LONGEST_TRAIL) & (phases < 0.85)) & walking[:, None]
    lifting = (lifting | flying[:, None]) & ~swinging
    state["progress"][lifting] = 0
    state["goal"][lifting] = np.nan
    swinging |= lifting

    # The present hurry is not expected to last, except over the last of the swing.
    left = 1 - phases
    expected = rate[:, None] + (stride_rate - rate)[:, None] * ramp(left, 0.05, 0.4) * 0.7
    left_s: Floats = np.where(walking[:, None], left / expected, 0.05)
    return left_s


def _outside_support(point: Values, places: Values) -> Floats:
    """Distance from the line between the feet."""
    span = places[:, 0] - places[:, 1] + 1e-9
    along = clamp(((point - places[:, 1]) / span).real, 0, 1)
    distance: Floats = np.abs(point - places[:, 1] - along * span)
    return distance


def _uncrossed(goals: Values, state: State, trunk: Trunk, frame: Values) -> Values:
    """World goals, each kept to its own side of the other foot."""
    others = (state["spot"][:, ::-1] - trunk.centre[:, None]) / frame[:, None]
    both = state["swinging"].all(axis=1, keepdims=True)
    others = np.where(both, goals[:, ::-1], others)
    overlap = np.maximum(NARROWEST - (goals - others).imag * SIDE, 0)
    world: Values = trunk.centre[:, None] + (goals + 1j * SIDE * overlap) * frame[:, None]
    return world


def _swing(state: State, tracking: Tracking, trunk: Trunk, goals: Values, left_s: Floats) -> None:
    dt, swinging = tracking.dt[:, None], state["swinging"]
    goals = np.where(swinging, goals, state["spot"])
    state["goal"] = np.where(np.isnan(state["goal"]), goals, state["goal"])
    # A foot about to land is committed: a late change of goal would be a skid.
    goal = follow(state["goal"], goals, 0.02, dt * ramp(left_s, 0.04, 0.18))
    arrive(state["spot"], state["spot_speed"], goal, left_s, dt)

    before = state["progress"].copy()
    share = np.minimum(dt / left_s, 1)
    state["progress"] += (1 - before) * share * swinging
    # An even share of what is left, weighted to ease in and out.
    eased = np.where(swinging, 1 - (1 - share) ** (2.5 * ramp(state["progress"], 0.0, 0.5)), 0)
    twist = wrap(trunk.yaw[:, None] + TOE_OUT * SIDE - state["yaw"])
    state["yaw"] += twist - clamp(
        twist * (1 - eased * ramp(left_s, 0.0, 0.1)), -MOST_TWIST, MOST_TWIST
    )
    state["floor"] += (_ground(tracking, goal) - state["floor"]) * np.where(swinging, eased, 1)

    landing = swinging & (share >= 1) & ~state["flying"][:, None]
    state["progress"][landing] = 0
    swinging &= ~landing


def _passing(state: State, frame: Values) -> Values:
    """The feet's spots, with a swinging foot curved round the other instead of through it."""
    apart = (state["spot"] - state["spot"][:, ::-1]) / frame[:, None]
    overlap = clamp(NARROWEST - apart.imag * SIDE, 0, 0.25)
    free = np.sin(np.pi * state["progress"]) ** 2
    spots: Values = state["spot"] + 1j * SIDE * overlap * free * frame[:, None]
    return spots


def _ground(tracking: Tracking, points: Values) -> Floats:
    return tracking.ground(raised(points, 0)[..., :2])
