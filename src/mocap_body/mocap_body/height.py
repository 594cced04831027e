"""Standing height, estimated for players who have not given theirs."""

import numpy as np

from mocap_body.curves import clamp, follow
from mocap_body.method import State
from mocap_core.arrays import Floats

MEMORY = np.dtype(
    [
        ("height", float),
        ("goal", float),  # What `height` is gliding to
        ("level", float),  # The head's recent height
        ("steady_s", float),  # How long the head has been upright at that level
        ("confirmed", bool),  # Whether `goal` is more than a guess from the first frame
    ]
)

ESTIMATE_RANGE = (1.0, 2.1)
GIVEN_RANGE = (0.3, 3.0)
STEADY_BAND = 0.04  # Wider than a walk's bob
TOLERANCE = 0.015  # Bones keep their length unless the estimate is further off than this
TIPTOE = 0.12  # A head that settles lower than this below the estimate is crouching
GROW_AFTER_S = 1.0  # Longer than any jump
SHRINK_AFTER_S = 4.0
GLIDE_SPEED = 0.5


def standing_height(
    state: State, given: Floats, head: Floats, upright: Floats, dt: Floats
) -> Floats:
    """`given` where it is above 0, else the highest level at which the head has settled.

    `head` is its height above the ground, and `upright` the cosine of its tilt.
    """
    first = state["height"] == 0
    state["level"][first] = head[first]
    level = follow(state["level"], head, 0.25, dt)
    steady = (np.abs(head - level) < STEADY_BAND) & (upright > 0.85)
    state["steady_s"] = np.where(steady, state["steady_s"] + dt, 0)

    settled, excess = state["steady_s"] > GROW_AFTER_S, level - state["goal"]
    taller = settled & (excess > TOLERANCE)
    shorter = (state["steady_s"] > SHRINK_AFTER_S) & (excess < -2 * TOLERANCE) & (excess > -TIPTOE)
    misjudged = settled & ~state["confirmed"] & (excess < -2 * TOLERANCE)
    estimate = np.where(
        first | taller | shorter | misjudged, clamp(level, *ESTIMATE_RANGE), state["goal"]
    )
    known = given > 0
    state["goal"] = goal = np.where(known, clamp(given, *GIVEN_RANGE), estimate)
    state["confirmed"] |= settled | known

    glide = GLIDE_SPEED * dt
    height: Floats = np.where(
        first, goal, clamp(goal, state["height"] - glide, state["height"] + glide)
    )
    state["height"] = height
    return height
