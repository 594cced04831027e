"""The stride clock: when each foot lifts and lands.

It starts when the centre of mass is about to leave the support, swings the feet in turn, and
stops when no step is needed. The left foot lands at phase 0 and the right at 0.5.
"""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, ramp
from mocap_body.geometry import SIDE
from mocap_body.method import State
from mocap_body.procedural import rhythm
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype([("phase", float), ("running", bool)])

STANDING_WIDTH = 0.21  # Between the middles of the feet
SUPPORT_MARGIN = 0.13  # Around the line between them
BOWING_MARGIN = 0.15
LOOKAHEAD_S = 0.25
STEP_TO_TURN = np.radians(50)
WIDEST_STANCE = 0.55
LONGEST_TRAIL = 0.58  # A foot left this far behind lifts, whatever the clock says
HURRY_FROM = 0.4  # And from this far behind, it hurries the clock
THRUST_SPEED = 0.5
LAST_LIFT = 0.85  # The phase after which too little of a swing is left to start one


class Footing(NamedTuple):
    """How bodies stand. Vectors are (forward + i left), in an average adult's metres."""

    places: Values
    """(players, 2) the feet, from the centre of mass."""
    twist: Floats
    """(players, 2) radians that each foot must turn to be in line with the body."""
    swinging: Bools
    travel: Values
    """(players,) the velocity of the centre of mass."""
    climb: Floats
    """(players,) the head's vertical speed."""
    flying: Bools


def tick(
    state: State, footing: Footing, claims: Values, rate: Floats, grounded: Floats, dt: Floats
) -> tuple[Bools, Floats]:
    """Which feet (players, 2) lift now, and the seconds until each would land.

    `rate` is the usual number of strides a second, of which a foot spends the share `grounded`
    on the ground. `claims` are those of `rhythm.claims`.
    """
    swinging, speed = footing.swinging, np.abs(footing.travel)
    needed, wanted = _need_to_step(footing)
    behind = -(footing.places * footing.travel.conj()[:, None]).real
    behind /= np.maximum(speed, 0.3)[:, None]

    # Both feet stay down while they launch a standing jump, or absorb one.
    thrusting = np.abs(footing.climb) > np.maximum(THRUST_SPEED, 0.8 * speed)
    starting = needed & ~state["running"] & ~swinging.any(axis=1) & ~thrusting
    if starting.any():
        lifts_at = grounded + 0.5 * _first_foot(footing, behind, claims)
        state["phase"][starting] = lifts_at[starting]
    running = (state["running"] | starting) & ~footing.flying

    trail = np.abs(footing.places) * (~swinging & (behind > 0))
    hurry = rhythm.hurry(claims, state["phase"]) * ramp(speed, 0.15, 0.5)
    wrung = np.abs(footing.twist) * ~swinging
    strain = np.maximum(ramp(trail, HURRY_FROM, 0.65), ramp(wrung, 0.0, 2.1 * STEP_TO_TURN))
    hurry = np.maximum(hurry, 2 * strain.max(axis=1) - 1)
    present_rate = rate * (1 + clamp(hurry, -0.5, 1.0))
    phases = (state["phase"][:, None] + (0.0, 0.5)) % 1
    advance = present_rate * dt * running
    state["phase"] = (state["phase"] + advance) % 1

    due = (phases + advance[:, None] >= grounded[:, None]) | (trail > LONGEST_TRAIL)
    due &= (phases < LAST_LIFT) & ~swinging
    running &= wanted | ~due.any(axis=1) | swinging.any(axis=1)
    state["running"] = running

    # A hurry is not expected to last, except through the end of a swing.
    left = 1 - phases
    expected = present_rate[:, None] + (rate - present_rate)[:, None] * ramp(left, 0.05, 0.4) * 0.7
    return due & running[:, None], np.where(left > advance[:, None], left / expected, 0)


def _need_to_step(footing: Footing) -> tuple[Bools, Bools]:
    """Who must step, and who would go on stepping: a walk ends with the feet side by side."""
    left, right = footing.places.T
    apart, twist = left - right, np.abs(footing.twist).max(axis=1)
    balance = footing.travel * LOOKAHEAD_S - right
    nearest_support = clamp((balance / (apart + 1e-9)).real, 0, 1) * apart
    # A head that sinks or rises as it moves is bowing, and the weight moves less than it seems to.
    bowing = ramp(np.abs(footing.climb) / np.maximum(np.abs(footing.travel), 0.3), 0.15, 0.4)
    needed = (
        (np.abs(balance - nearest_support) > SUPPORT_MARGIN + BOWING_MARGIN * bowing)
        | (twist > STEP_TO_TURN)
        | (apart.imag < STANDING_WIDTH / 4)
        | (np.abs(apart) > WIDEST_STANCE)
    )
    untidy = (np.abs(apart - 1j * STANDING_WIDTH) > 0.17) | (twist > STEP_TO_TURN / 2)
    return needed, needed | untidy | (np.abs(footing.travel) > 0.25)


def _first_foot(footing: Footing, behind: Floats, claims: Values) -> Bools:
    """Whether the right foot goes first: the one left behind, or on the side of a side-step."""
    left, right = footing.places.T
    sideways = footing.travel.imag
    opening = sideways * ramp(np.abs(sideways), 0.15, 0.35) * ramp((left - right).imag, 0.4, 0.25)
    # A side-step's trailing foot has nowhere to go until the leading one has made room.
    for_left = np.tanh(4 * opening) * 0.4 + 0.1 * rhythm.left_swings(claims)
    astray = np.abs(footing.places - 0.5j * STANDING_WIDTH * SIDE)
    eager = behind + 0.5 * astray + 0.1 * np.abs(footing.twist)
    eager += SIDE * (for_left[:, None] + 0.1 * footing.twist)
    # A tie goes to the left foot, so that rounding cannot decide it.
    right_first: Bools = eager[:, 1] > eager[:, 0] + 0.002
    return right_first
