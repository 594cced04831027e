"""Holds planted feet still, as a gap between each foot and the rough pose's.

Points on the ground are x + iy, in metres for an average adult. Arrays are (players, 2).
The limits were chosen on subjects held out of training, and on scripted side-steps and turns.
"""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, follow, ramp
from mocap_body.geometry import SIDE, heading, shorten, wrap
from mocap_body.method import State
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype(
    [
        ("rough_toes", complex, 2),
        ("rough_yaw", float, 2),
        ("rough_speed", complex, 2),
        ("hips", complex, (1,)),
        ("facing", float, (1,)),
        ("travel", complex, 2),  # Of the hips since each foot came down, and their turn
        ("turn", float, 2),
        ("gap", complex, 2),
        ("twist", float, 2),
        ("grip", float, 2),
        ("adrift_s", float, 2),  # How long it has been neither planted nor lifted
        ("strained_s", float, (1,)),
        ("step_left_s", float, 2),  # Of a step that the rough pose did not ask for
    ],
    align=True,
)

CATCH_UP_S = 0.08
"""A freed foot closes its gap with this lag. The network is trained against the same."""
GRIP_S = 0.05  # The least time from free to planted, or back
LONGEST_ADRIFT_S, LIFTED = 0.8, 0.04
WIDEST_GAP, WIDEST_INWARD_GAP = 0.45, 0.32
WIDEST_TWIST, WIDEST_TURN = np.radians(55), np.radians(90)  # A foot pivots, and then it steps
PATIENCE_S = 0.15  # The rough pose is often about to step anyway
STEP_S, STEP_HEIGHT = 0.36, 0.05
LEAD_S, MOST_LEAD = 0.35, 0.25  # Such a step lands ahead of a body that is on the move
NARROWEST_STANCE = 0.12


class RoughFeet(NamedTuple):
    toes: Values
    """In real metres."""
    yaw: Floats
    clearance: Floats
    contacts: Floats
    hips: Values
    facing: Floats
    """(players, 1) where the hips are, in real metres, and their yaw."""


class Lock(NamedTuple):
    gap: Values
    """From the rough toes to the held ones."""
    twist: Floats
    grip: Floats
    """From 0 for a free foot to 1 for a planted one."""
    lift: Floats


def hold(state: State, rough: RoughFeet, scale: Floats, dt: Floats, new: Bools) -> Lock:
    """`scale` and `dt` are (players, 1)."""
    if new.any():
        state["rough_toes"][new], state["rough_yaw"][new] = rough.toes[new], rough.yaw[new]
        state["hips"][new], state["facing"][new] = rough.hips[new], rough.facing[new]
        state["grip"][new] = rough.contacts[new]
    moved, turned = (rough.toes - state["rough_toes"]) / scale, wrap(rough.yaw - state["rough_yaw"])
    state["rough_toes"], state["rough_yaw"] = rough.toes, rough.yaw
    follow(state["rough_speed"], moved / dt, 0.2, dt)

    # A foot that hangs between the two would skate. It is put down, and steps when it must.
    adrift = (rough.contacts < 0.97) & (rough.clearance < LIFTED)
    state["adrift_s"] = (state["adrift_s"] + dt) * adrift
    bearing = adrift & (state["step_left_s"][:, ::-1] > 0)  # The other foot is in such a step
    state["adrift_s"][bearing] = LONGEST_ADRIFT_S
    contacts = np.maximum(rough.contacts, state["adrift_s"] >= LONGEST_ADRIFT_S)
    state["grip"] = clamp(contacts, state["grip"] - dt / GRIP_S, state["grip"] + dt / GRIP_S)

    outward = 1j * SIDE * heading(rough.facing)
    stepping = _stepping(state, outward, dt)
    grip = state["grip"] * (1 - stepping)
    closing = (1 - grip) * -np.expm1(-dt / CATCH_UP_S)
    lead = _lead(state, rough.toes / scale, outward) if stepping.any() else 0
    state["gap"] += (lead - state["gap"]) * closing - grip * moved
    twist = state["twist"] * (1 - closing) - grip * turned
    state["twist"] = clamp(twist, -WIDEST_TWIST, WIDEST_TWIST)
    state["travel"] = (state["travel"] + (rough.hips - state["hips"]) / scale) * (1 - closing)
    state["turn"] = (state["turn"] + wrap(rough.facing - state["facing"])) * (1 - closing)
    state["hips"], state["facing"] = rough.hips, rough.facing
    return Lock(state["gap"], state["twist"], state["grip"], STEP_HEIGHT * stepping)


def _stepping(state: State, outward: Values, dt: Floats) -> Floats:
    """A foot that is left behind takes a step of its own. This rises to 1 and falls as it does."""
    # The hips must have gone too. A rough foot that wanders off alone is only a change of mind.
    gaps = np.array([state["gap"], -state["travel"]])
    strains = [
        np.abs(gaps) / WIDEST_GAP,
        -(gaps / outward).real / WIDEST_INWARD_GAP,
        np.abs([state["twist"] / (0.9 * WIDEST_TWIST), state["turn"] / WIDEST_TURN]),
    ]
    strain = np.min(strains, axis=1).max(axis=0) * (state["grip"] > 0.5)
    left_s = np.maximum(state["step_left_s"] - dt, 0)
    worse = np.argmax(strain, axis=1)[:, None] == [0, 1]
    # If both are strained the first goes early, since the second must wait for it to land.
    state["strained_s"] = (state["strained_s"] + dt) * (strain.sum(axis=1, keepdims=True) > 1)
    due = worse & (state["strained_s"] > PATIENCE_S) & ~left_s.any(axis=1, keepdims=True)
    state["step_left_s"] = left_s = np.where(due, STEP_S, left_s)
    return ramp(np.minimum(left_s, STEP_S - left_s), 0.0, 0.45 * STEP_S)


def _lead(state: State, toes: Values, outward: Values) -> Values:
    """The gap that a stepping foot aims for: ahead, and on its own side of the other foot."""
    lead = shorten(LEAD_S * state["rough_speed"].mean(axis=1, keepdims=True), MOST_LEAD)
    apart = ((toes + lead - (toes + state["gap"])[:, ::-1]) / outward).real
    lead = lead + outward * clamp(NARROWEST_STANCE - apart, 0.0, MOST_LEAD)
    aim: Values = lead * (state["step_left_s"] > 0) * state["grip"]
    return aim
