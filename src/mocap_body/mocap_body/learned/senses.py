"""What the network is told: the trackers as seen from the head, at an average adult's size."""

import numpy as np

from mocap_body.curves import follow
from mocap_body.method import State
from mocap_core import quat
from mocap_core.arrays import Bools, Floats, X, Y

SPEED_LAGS_S = np.array([0.025, 0.12, 0.6])
"""Speeds are averaged over these times, so neither the frame rate nor uneven stamps show."""
HEADING_LAG_S = 0.25
"""The network's frame turns this far behind the head, so that a glance does not shake the body."""
NEWCOMER_S = 0.2

# Each of the three trackers is three vectors: its position, its x axis and its y axis.
MEMORY = np.dtype(
    [
        ("age_s", float),
        ("heading", float),
        ("tracked", bool, 3),
        ("vectors", float, (3, 3, 3)),
        ("speeds", np.float32, (len(SPEED_LAGS_S), 3, 3, 3)),
    ],
    align=True,
)
COUNT = 27 * (1 + len(SPEED_LAGS_S)) + 4

_AXES = np.array([X, Y])


def sense(
    state: State, positions: Floats, rotations: Floats, tracked: Bools, scale: Floats, dt: Floats
) -> Floats:
    """(players, COUNT) inputs, in the frame of `state["heading"]`. A zeroed record is a newcomer.

    `positions` (players, 3, 3) and `rotations` (players, 3, 4) are those of the head and hands,
    with heights taken from the ground. `tracked` (players, 3) is always true of the head.
    """
    known, yaw = state["tracked"][:, 0], quat.yaw(rotations[:, 0])
    behind = (state["heading"] - yaw + np.pi) % (2 * np.pi) - np.pi
    state["heading"] = yaw + behind * np.exp(-dt / HEADING_LAG_S) * known
    state["age_s"] += dt * known

    axes = quat.rotate(rotations[:, :, None], _AXES)
    vectors = np.concatenate([positions[:, :, None], axes], axis=2)
    speed = (vectors - state["vectors"]) / dt[:, None, None, None]
    speed[~(tracked & state["tracked"])] = 0
    state["vectors"], state["tracked"] = vectors, tracked
    lags = SPEED_LAGS_S[:, None, None, None]
    follow(state["speeds"], speed[:, None], lags, dt[:, None, None, None, None])

    vectors[:, 1:, 0] -= positions[:, :1]
    vectors[:, 0, 0, :2] = 0
    seen: Floats = np.concatenate([vectors[:, None], state["speeds"]], axis=1, dtype=np.float32)
    seen[:, 1:, 1:, 0] -= seen[:, 1:, :1, 0]
    seen[:, :, :, 0] /= scale[:, None, None, None]
    seen *= tracked[:, None, :, None, None]
    seen = seen.reshape(len(state), -1, 3) @ _turning(state["heading"])
    facts = [*tracked.T[1:], np.exp(-state["age_s"] / NEWCOMER_S), np.minimum(dt, 0.05)]
    return np.concatenate(
        [seen.reshape(len(state), -1), np.transpose(facts)], axis=1, dtype=np.float32
    )


def _turning(heading: Floats) -> Floats:
    """(players, 3, 3) matrices of turns about z."""
    matrices = np.zeros((len(heading), 3, 3), np.float32)
    matrices[:, 0, 0] = matrices[:, 1, 1] = np.cos(heading)
    matrices[:, 1, 0] = np.sin(heading)
    matrices[:, 0, 1] = -matrices[:, 1, 0]
    matrices[:, 2, 2] = 1
    return matrices
