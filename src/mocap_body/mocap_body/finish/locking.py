"""Holds planted feet still, as a gap between each foot and the rough pose's."""

from typing import NamedTuple

import numpy as np

from mocap_body.curves import Values, clamp, ramp
from mocap_body.method import State, Tracking
from mocap_body.procedural.geometry import wrap
from mocap_core.arrays import Bools, Floats

MEMORY = np.dtype(
    [
        ("rough_toes", complex, 2),
        ("rough_yaw", float, 2),
        ("gap", complex, 2),
        ("twist", float, 2),
        ("grip", float, 2),
        ("step_left_s", float, 2),  # Of a step that the rough pose did not ask for
    ],
    align=True,
)

CATCH_UP_S = 0.08
"""A freed foot closes its gap with this lag. The network is trained against the same."""
GRIP_S = 0.05  # The least time from free to planted, or back
WIDEST_GAP, WIDEST_TWIST = 0.35, np.radians(50)
STEP_S, STEP_HEIGHT = 0.36, 0.05


class Lock(NamedTuple):
    """Arrays of shape (players, 2)."""

    gap: Values
    """From the rough toes to the held ones, as x + iy."""
    twist: Floats
    grip: Floats
    """From 0 for a free foot to 1 for a planted one."""
    lift: Floats


def hold(
    state: State, tracking: Tracking, toes: Values, yaw: Floats, contacts: Floats, new: Bools
) -> Lock:
    """`toes` (x + iy) and `yaw` are the rough feet's."""
    dt, scale = tracking.dt[:, None], tracking.scale[:, None]
    if new.any():
        state["rough_toes"][new], state["rough_yaw"][new] = toes[new], yaw[new]
        state["grip"][new] = contacts[new]
    state["grip"] = clamp(contacts, state["grip"] - dt / GRIP_S, state["grip"] + dt / GRIP_S)

    # A foot that has been left behind takes a step of its own, once the other is down.
    strain = np.maximum(
        np.abs(state["gap"]) / scale / WIDEST_GAP, np.abs(state["twist"]) / WIDEST_TWIST
    )
    left_s = np.maximum(state["step_left_s"] - dt, 0)
    worse = np.argmax(strain, axis=1)[:, None] == [0, 1]
    due = worse & (strain > 1) & ~left_s.any(axis=1, keepdims=True)
    state["step_left_s"] = left_s = np.where(due, STEP_S, left_s)
    stepping = ramp(np.minimum(left_s, STEP_S - left_s), 0.0, 0.45 * STEP_S)
    grip = state["grip"] * (1 - stepping)

    kept = grip + (1 - grip) * np.exp(-dt / CATCH_UP_S)
    state["gap"] = state["gap"] * kept - grip * (toes - state["rough_toes"])
    twist = state["twist"] * kept - grip * wrap(yaw - state["rough_yaw"])
    state["twist"] = clamp(twist, -1.2 * WIDEST_TWIST, 1.2 * WIDEST_TWIST)
    state["rough_toes"], state["rough_yaw"] = toes, yaw
    return Lock(state["gap"], state["twist"], state["grip"], STEP_HEIGHT * scale * stepping)
