"""Plays the database's clips, and hides each jump between them by inertialisation.

After a jump only the new clip plays. What the old pose and its speed differed by is added on, and
dies away like a damped spring.
"""

import numpy as np

from mocap_body.curves import spring
from mocap_body.matching.database import CHANNELS, CONTACTS, RATE, ROTATIONS, Database
from mocap_body.method import State
from mocap_core.arrays import Floats, Ints, dot

MEMORY = np.dtype(
    [
        ("entry", np.int64),  # The frame that was jumped to
        ("played", float),  # Frames since
        ("signs", np.float32, CHANNELS),  # Keep each rotation on the side of the one before
        ("residue", np.float32, CHANNELS),
        ("residue_speed", np.float32, CHANNELS),
    ]
)

FADE_S = 0.12
# A quadratic B-spline through each frame and its neighbours, so that no speed jumps between them.
_SPLINE = np.array([[1, 6, 1], [-4, 0, 4], [4, -8, 4]], np.float32) / 8
_NEIGHBOURS = np.array([-1, 0, 1])


def start(state: State, frames: Ints) -> None:
    state["entry"], state["signs"] = frames, 1


def frame(state: State) -> Ints:
    """The nearest to where each player is."""
    nearest: Ints = state["entry"] + np.floor(state["played"] + 0.5).astype(int)
    return nearest


def advance(state: State, database: Database, seconds: Floats) -> None:
    last = database.left[state["entry"]] - 1
    state["played"] = np.minimum(state["played"] + seconds * RATE, last)
    spring(state["residue"], state["residue_speed"], np.zeros(1), FADE_S, seconds[:, None])


def pose(state: State, database: Database) -> Floats:
    """(players, CHANNELS). Its rotations are not quite of unit length."""
    posed: Floats = _sample(state, database)[0] + state["residue"]
    return posed


def jump(state: State, database: Database, frames: Ints) -> None:
    before, speed_before = _sample(state, database)
    before += state["residue"]
    state["entry"], state["played"] = frames, 0
    old, new = (
        each[:, ROTATIONS].reshape(len(state), -1, 4) for each in (before, database.poses[frames])
    )
    state["signs"][:, ROTATIONS] = np.where(dot(old, new) < 0, -1, 1)[..., 0].repeat(4, axis=1)
    after, speed_after = _sample(state, database)
    state["residue"] = before - after
    state["residue_speed"] += speed_before - speed_after
    # A foot is either down or not. The lock eases that itself.
    state["residue"][:, CONTACTS] = state["residue_speed"][:, CONTACTS] = 0


def _sample(state: State, database: Database) -> tuple[Floats, Floats]:
    """The clips' own poses, and how much they change in a second."""
    nearest = frame(state)
    t = (state["played"] - (nearest - state["entry"])).astype(np.float32)[:, None]
    near = database.poses[nearest[:, None] + _NEIGHBOURS].astype(np.float32)
    level, slope, curve = (_SPLINE @ near * state["signs"][:, None]).swapaxes(0, 1)
    return level + t * (slope + t * curve), RATE * (slope + 2 * t * curve)
