"""Footsteps: where each foot lands, and how it gets there. A planted foot does not move."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, arrive, clamp, follow, ramp
from mocap_body.geometry import SIDE, heading, raised, shorten, wrap
from mocap_body.method import State, Tracking
from mocap_body.procedural import rhythm, stride
from mocap_body.procedural.torso import Stance, Trunk
from mocap_core import rig
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype(
    [
        ("age_s", float),
        ("centre", complex),
        ("velocity", complex),
        ("pace", float),
        ("arc", float),
        ("rhythm", rhythm.MEMORY),
        ("stride", stride.MEMORY),
        ("spot", complex, 2),  # Under the middle of each foot
        ("spot_speed", complex, 2),
        ("goal", complex, 2),
        ("yaw", float, 2),
        ("floor", float, 2),
        ("slope", complex, 2),
        ("swinging", bool, 2),
        ("progress", float, 2),  # Of the swing, from 0 to 1
        ("left_s", float, 2),  # Until it ends
    ]
)

# An average adult's gait at each pace, in metres a second. Others' scale with their size.
PACES = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 4.0, 7.0)
STEPS_A_SECOND = (1.7, 1.55, 1.7, 1.95, 2.3, 2.6, 2.9, 3.8)
GROUNDED_SHARES = (0.64, 0.64, 0.62, 0.59, 0.5, 0.38, 0.29, 0.22)  # Of a stride, for each foot
LEAD_SHARES = (0.5, 0.5, 0.5, 0.5, 0.42, 0.33, 0.3, 0.28)  # Of a stance, spent ahead of the body
ARC_HEIGHTS = (0.03, 0.035, 0.04, 0.05, 0.1, 0.17, 0.3, 0.45)
WIDTHS = (stride.STANDING_WIDTH, 0.18, 0.15, 0.14, 0.13, 0.12, 0.12, 0.12)

LONGEST_LEAD = 0.38
# Steps to the side or back are as quick as steps forward at this many times the speed.
SIDE_PACE, BACK_PACE = 2.3, 1.3
SIDE_SPREAD = 0.8  # Extra width for each metre of a side-step
NARROWEST = 0.11  # Between the middles of the feet, across the body
TURN_LOOKAHEAD_S = 0.25
HALF_SOLE = 0.095  # From the middle of a foot to its heel, and to its ball
_SOLE = np.array([0, -1, 1, -0.4j, 0.4j])  # Its middle, ends and sides
STEEPEST_SLOPE = 0.7
TOE_OUT = np.radians(8)
MOST_TWIST = np.radians(70)  # Beyond this a planted foot swivels
TIPTOE = 0.06  # A head higher than this above standing height is in the air
TUCK = 0.12  # How far the feet are drawn up in a high jump
GRAVITY = 9.81


class Feet(NamedTuple):
    """(players, 2) each foot as if it lay flat; the legs add its roll."""

    spot: Values
    yaw: Floats
    floor: Floats
    slope: Values
    """Uphill, and as long as the gradient."""
    lift: Floats
    progress: Floats
    advance: Floats
    """(players,) forward speed, scaled to an average adult."""
    clearance: Floats
    """(players,) height of a jump, beyond tiptoe."""


def start(state: State, tracking: Tracking, trunk: Trunk) -> Feet:
    across = 0.5j * stride.STANDING_WIDTH * heading(trunk.yaw) * tracking.scale
    state["centre"] = trunk.centre
    state["spot"] = state["goal"] = trunk.centre[:, None] + across[:, None] * SIDE
    state["yaw"] = trunk.yaw[:, None] + TOE_OUT * SIDE
    state["floor"], state["slope"] = _ground(tracking, state["spot"], state["yaw"])
    rhythm.start(state["rhythm"], tracking, trunk.yaw)
    return step(state, tracking, trunk)


def stance(state: State) -> Stance:
    left, right = state["spot"].T
    return Stance((left + right) / 2, state["floor"].mean(axis=1), state["velocity"], left - right)


def step(state: State, tracking: Tracking, trunk: Trunk) -> Feet:
    dt, scale = tracking.dt, tracking.scale
    # Dividing by this gives (forward + i left) in an average adult's metres.
    frame = heading(trunk.yaw) * scale
    beat = rhythm.listen(state["rhythm"], tracking, trunk.yaw)
    travel, pace = _measure_travel(state, tracking, trunk, frame, beat.bounce)
    climb = beat.speed[:, 1] * scale
    clearance, fall_s = _flight(state, tracking, climb)
    flying = clearance > 0

    rate = np.interp(pace, PACES, STEPS_A_SECOND) / 2 / np.sqrt(scale)
    grounded = np.interp(pace, PACES, GROUNDED_SHARES)
    places = (state["spot"] - trunk.centre[:, None]) / frame[:, None]
    twist = wrap(trunk.yaw[:, None] + TOE_OUT * SIDE - state["yaw"])
    footing = stride.Footing(places, twist, state["swinging"], travel, climb, flying)
    claims = rhythm.claims(beat, rate, travel, ramp(pace, 1.7, 2.5))
    lifting, left_s = stride.tick(state["stride"], footing, claims, rate, grounded, dt)
    lifting |= flying[:, None] & ~state["swinging"]
    state["swinging"] |= lifting
    left_s = np.where(state["stride"]["running"][:, None], left_s, state["left_s"] - dt[:, None])
    state["left_s"] = np.maximum(np.where(flying[:, None], fall_s[:, None], left_s), 1e-6)

    # Turning on the spot, a foot lands as the body will soon be standing.
    coming_turn = clamp(trunk.turning * TURN_LOOKAHEAD_S * ramp(pace, 0.8, 0.3), -0.5, 0.5)[:, None]
    soon = heading(coming_turn)
    goals = soon * _landings(
        state, frame * soon[:, 0], pace, grounded / rate * ~flying, places / soon
    )
    goals = trunk.centre[:, None] + goals * frame[:, None]
    state["goal"][lifting] = goals[lifting]
    _swing(state, tracking, goals, twist, coming_turn, flying)

    t = state["progress"]
    arc = follow(state["arc"], np.interp(np.abs(travel), PACES, ARC_HEIGHTS), 0.1, dt)
    lift = arc[:, None] * t**1.5 * (1 - t) ** 2 / 0.0916  # Peaks at `arc`, before half-way
    kick = -0.5 * lift * ramp(travel.real, 1.5, 3.0)[:, None]  # A runner's heel flies back
    spots = state["spot"] + (kick + _swerve(state, frame)) * frame[:, None]
    jump = clearance + TUCK * scale * ramp(clearance, 0.0, 0.4)
    lift = np.maximum(lift * scale[:, None], jump[:, None])
    ground = state["floor"], state["slope"]
    return Feet(spots, state["yaw"], *ground, lift, t, travel.real, clearance)


def _measure_travel(
    state: State, tracking: Tracking, trunk: Trunk, frame: Values, bounce: Floats
) -> tuple[Values, Floats]:
    """The velocity that an average adult would have in this gait, and the pace that sets it."""
    dt = tracking.dt
    state["age_s"] += dt
    # Someone who joins on the move has a velocity from their second frame.
    lag = np.minimum(0.08, state["age_s"] / 3)
    velocity = follow(state["velocity"], (trunk.centre - state["centre"]) / dt, lag, dt)
    state["centre"] = trunk.centre
    # Bodies move alike at the same Froude number: speed over the root of leg length.
    travel = velocity / frame * np.sqrt(tracking.scale)
    jog = 2.5 * ramp(bounce, 0.25, 0.45) * ramp(np.abs(travel), 0.5, 1.2)
    along = np.maximum(travel.real, -BACK_PACE * travel.real)
    pace = np.maximum(np.hypot(along, SIDE_PACE * travel.imag), jog)
    return travel, follow(state["pace"], pace, lag, dt)


def _flight(state: State, tracking: Tracking, climb: Floats) -> tuple[Floats, Floats]:
    """How far the head is above its reach on tiptoe, and the seconds until it falls back there."""
    reach = state["floor"].max(axis=1) + (rig.REST_HEAD_HEIGHT + TIPTOE) * tracking.scale
    clearance = np.maximum(tracking.trackers.position("head")[:, 2] - reach, 0)
    fall_s = (climb + np.sqrt(climb**2 + 2 * GRAVITY * clearance)) / GRAVITY
    return clearance, clamp(fall_s, 0, 0.6) + 0.02


def _landings(
    state: State, frame: Values, pace: Floats, stance_s: Floats, places: Values
) -> Values:
    """Where each foot should land, in the body's frame: under where the body will be."""
    velocity = state["velocity"] / frame
    passage = velocity * stance_s  # Of the body over a planted foot
    lead = passage.real * np.interp(pace, PACES, LEAD_SHARES) + 0.5j * passage.imag
    lead = shorten(lead, LONGEST_LEAD)
    # Feet cannot pass each other sideways, so each needs a lane as wide as its passage.
    sideways = ramp(np.abs(np.sin(np.angle(velocity))), 0.2, 0.7)
    width = np.interp(pace, PACES, WIDTHS) + SIDE_SPREAD * sideways * np.abs(passage.imag)
    goals = velocity[:, None] * state["left_s"] + lead[:, None] + 0.5j * width[:, None] * SIDE

    # Each keeps to its own side of where the other will be when it lands.
    lands_later = state["swinging"][:, ::-1] & (state["left_s"] >= state["left_s"][:, ::-1])
    others = np.where(lands_later, goals[:, ::-1], places[:, ::-1])
    overlap = np.maximum(NARROWEST - (goals - others).imag * SIDE, 0)
    uncrossed: Values = goals + 1j * SIDE * overlap
    return uncrossed


def _swing(
    state: State,
    tracking: Tracking,
    goals: Values,
    twist: Floats,
    coming_turn: Floats,
    flying: Bools,
) -> None:
    dt, swinging, left_s = tracking.dt[:, None], state["swinging"], state["left_s"]
    # A foot about to land is committed: a late change of goal would be a skid.
    free = np.maximum(ramp(left_s, 0.04, 0.18), flying[:, None]) * swinging
    goal = follow(state["goal"], goals, 0.02, dt * free)
    arrive(state["spot"], state["spot_speed"], goal, left_s, dt)

    share = np.minimum(dt / left_s, 1) * swinging
    state["progress"] += (1 - state["progress"]) * share

    def eased(haste: Values | float, start: Values | float, end: Values | float) -> Floats:
        """The share of what is left to cover now, setting off between two points of the swing."""
        covered: Floats = 1 - (1 - share) ** (haste * ramp(state["progress"], start, end))
        return covered

    turn = (twist + coming_turn) * eased(2.5, 0.0, 0.4) * ramp(left_s, 0.0, 0.1)
    state["yaw"] += twist - clamp(twist - turn, -MOST_TWIST, MOST_TWIST)
    # Up early and down late, to clear the edge of a stair.
    floor, slope = _ground(tracking, goal, state["yaw"])
    rise = floor - state["floor"]
    timing = np.where(rise > 0, eased(4.0, 0.0, 0.2), eased(2.0, 0.35, 0.7))
    timing = np.where(swinging, timing, -np.expm1(-dt / 0.03))
    state["floor"] += rise * timing
    state["slope"] += (slope - state["slope"]) * timing

    landing = (share >= 1) & ~flying[:, None]
    state["progress"][landing] = 0
    swinging &= ~landing


def _swerve(state: State, frame: Values) -> Values:
    """The detour, in the body's frame, that takes a swinging foot round the other one."""
    apart = (state["spot"] - state["spot"][:, ::-1]) / frame[:, None]
    overlap = clamp(NARROWEST - apart.imag * SIDE, 0, 0.25)
    detour: Values = 1j * SIDE * overlap * np.sin(np.pi * state["progress"]) ** 2
    return detour


def _ground(tracking: Tracking, spots: Values, yaw: Floats) -> tuple[Floats, Values]:
    """The height and slope of each sole. Across an edge it lies level on the upper side."""
    half_sole = HALF_SOLE * heading(yaw) * tracking.scale[:, None]
    points = spots[..., None] + half_sole[..., None] * _SOLE
    heights = tracking.ground(raised(points, 0)[..., :2])
    middle, steps = heights[..., :1], heights[..., 1:] - heights[..., :1]
    # An edge shows on one side of the middle only, so the gentler side is the slope.
    before, after = -steps[..., 0::2], steps[..., 1::2]
    along, across = np.moveaxis(clamp(after, np.minimum(before, 0), np.maximum(before, 0)), -1, 0)
    rise = shorten(along + 1j * across / abs(_SOLE[-1]), STEEPEST_SLOPE * np.abs(half_sole))
    floor = middle[..., 0] + np.maximum(steps[..., :2] - rise.real[..., None] * (-1, 1), 0).max(-1)
    return floor, rise / half_sole.conj()
