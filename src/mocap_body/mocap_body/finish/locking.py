"""Holds planted feet still, as a gap between each foot and the rough pose's.

Points on the ground are x + iy, in metres for an average adult. Arrays are (players, 2).
The limits were chosen on subjects held out of training, and on scripted side-steps and turns.
"""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, follow, ramp
from mocap_body.method import State
from mocap_body.procedural.geometry import SIDE, heading, shorten, wrap
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype(
    [
        ("rough_toes", complex, 2),
        ("rough_yaw", float, 2),
        ("rough_speed", complex, 2),
        ("gap", complex, 2),
        ("twist", float, 2),
        ("grip", float, 2),
        ("adrift_s", float, 2),  # How long it has been neither planted nor lifted
        ("step_left_s", float, 2),  # Of a step that the rough pose did not ask for
    ],
    align=True,
)

CATCH_UP_S = 0.08
"""A freed foot closes its gap with this lag. The network is trained against the same."""
GRIP_S = 0.05  # The least time from free to planted, or back
LONGEST_ADRIFT_S, LIFTED = 0.8, 0.04
WIDEST_GAP, WIDEST_INWARD_GAP, WIDEST_TWIST = 0.38, 0.25, np.radians(50)
STEP_S, STEP_HEIGHT = 0.36, 0.05
LEAD_S, MOST_LEAD = 0.35, 0.25  # Such a step lands ahead of a body that is on the move
NARROWEST_STANCE = 0.12


class RoughFeet(NamedTuple):
    toes: Values
    """In real metres."""
    yaw: Floats
    clearance: Floats
    contacts: Floats
    facing: Floats
    """(players, 1) the yaw of the hips."""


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
        state["grip"][new] = rough.contacts[new]
    moved, turned = (rough.toes - state["rough_toes"]) / scale, wrap(rough.yaw - state["rough_yaw"])
    state["rough_toes"], state["rough_yaw"] = rough.toes, rough.yaw
    follow(state["rough_speed"], moved / dt, 0.2, dt)

    # A foot that hangs between the two would skate. It is put down, and steps when it must.
    adrift = (rough.contacts < 0.97) & (rough.clearance < LIFTED)
    state["adrift_s"] = (state["adrift_s"] + dt) * adrift
    contacts = np.maximum(rough.contacts, state["adrift_s"] > LONGEST_ADRIFT_S)
    state["grip"] = clamp(contacts, state["grip"] - dt / GRIP_S, state["grip"] + dt / GRIP_S)

    outward = 1j * SIDE * heading(rough.facing)
    stepping = _stepping(state, outward, dt)
    grip = state["grip"] * (1 - stepping)
    closing = (1 - grip) * -np.expm1(-dt / CATCH_UP_S)
    lead = _lead(state, rough.toes / scale, outward) if stepping.any() else 0
    state["gap"] += (lead - state["gap"]) * closing - grip * moved
    twist = state["twist"] * (1 - closing) - grip * turned
    state["twist"] = clamp(twist, -1.2 * WIDEST_TWIST, 1.2 * WIDEST_TWIST)
    return Lock(state["gap"], state["twist"], state["grip"], STEP_HEIGHT * stepping)


def _stepping(state: State, outward: Values, dt: Floats) -> Floats:
    """A foot that is left behind takes a step of its own. This rises to 1 and falls as it does."""
    gap = state["gap"]
    strain = np.maximum(np.abs(gap) / WIDEST_GAP, -(gap / outward).real / WIDEST_INWARD_GAP)
    strain = np.maximum(strain, np.abs(state["twist"]) / WIDEST_TWIST) * (state["grip"] > 0.5)
    left_s = np.maximum(state["step_left_s"] - dt, 0)
    worse = np.argmax(strain, axis=1)[:, None] == [0, 1]
    # If both are strained the first goes early, since the second must wait for it to land.
    due = worse & (strain + 0.4 * strain[:, ::-1] > 1) & ~left_s.any(axis=1, keepdims=True)
    state["step_left_s"] = left_s = np.where(due, STEP_S, left_s)
    return ramp(np.minimum(left_s, STEP_S - left_s), 0.0, 0.45 * STEP_S)


def _lead(state: State, toes: Values, outward: Values) -> Values:
    """The gap that a stepping foot aims for: ahead, and on its own side of the other foot."""
    lead = shorten(LEAD_S * state["rough_speed"].mean(axis=1, keepdims=True), MOST_LEAD)
    apart = ((toes + lead - (toes + state["gap"])[:, ::-1]) / outward).real
    lead = lead + outward * clamp(NARROWEST_STANCE - apart, 0.0, MOST_LEAD)
    aim: Values = lead * (state["step_left_s"] > 0) * state["grip"]
    return aim
