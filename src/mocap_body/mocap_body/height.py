"""Standing height: given, estimated as a player moves, or measured on request."""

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
        ("still_s", float),  # ... and in one place
        ("aloft_s", float),  # How long it has been too high for the feet to touch the ground
        ("launch", float),  # Its speed as it got there
        ("confirmed", bool),  # Whether `goal` is more than a guess from the first frame
        ("asked", bool),  # Whether a measurement is waiting for the player to stand still
        ("measured", bool),  # Whether `goal` is that measurement
        ("given", float),
    ]
)

ESTIMATE_RANGE = (1.0, 2.1)
GIVEN_RANGE = (0.3, 3.0)
STEADY_BAND = 0.04  # Wider than a walk's bob
TOLERANCE = 0.015  # Bones keep their length unless the estimate is further off than this
TIPTOE = 0.12  # A head that settles lower than this below the estimate is crouching
ALOFT = 0.08
LONGEST_JUMP_S = 1.0
STILL_SPEED = 0.4  # Walkers carry their heads low
SHRINK_AFTER_S = 4.0
GLIDE_S, SLOWEST_GLIDE = 0.2, 0.05
MEASURE_AFTER_S = 0.5


def ask(state: State) -> None:
    """Has each height measured once its player stands still. That overrules a given one."""
    state["asked"], state["still_s"] = True, 0


def standing_height(
    state: State, given: Floats, head: Floats, upright: Floats, speed: Floats, dt: Floats
) -> Floats:
    """`given` where it is above 0, else the highest level at which the head has settled.

    `head` is its height above the ground, and `upright` the cosine of its tilt.
    """
    first = state["height"] == 0
    state["level"][first] = head[first]
    level = follow(state["level"], head, 0.25, dt)
    excess = level - state["goal"]
    steady = (np.abs(head - level) < STEADY_BAND) & (upright > 0.85)
    for timer, running in (
        ("steady_s", steady),
        ("still_s", steady & (speed < STILL_SPEED)),
        ("aloft_s", head > state["height"] + ALOFT),
    ):
        state[timer] = (state[timer] + dt) * running

    # A jump stays up no longer than its launch speed allows. Anything longer is standing up.
    state["launch"] = np.where(state["aloft_s"] > 0, state["launch"], speed)
    stood_up = state["aloft_s"] > np.minimum(0.2 + 2 * state["launch"] / 9.81, LONGEST_JUMP_S)
    settled = state["steady_s"] > LONGEST_JUMP_S
    taller = settled & (excess > TOLERANCE)
    shorter = (state["still_s"] > SHRINK_AFTER_S) & (excess < -2 * TOLERANCE) & (excess > -TIPTOE)
    joined_in_the_air = settled & ~state["confirmed"] & (excess < -TIPTOE)
    estimate = np.where(first | taller | shorter | joined_in_the_air, level, state["goal"])
    estimate = clamp(np.where(stood_up, head, estimate), *ESTIMATE_RANGE)
    state["still_s"][shorter] = 0
    known = given > 0
    state["measured"] &= given == state["given"]  # Whichever came last holds
    state["given"] = given
    goal = np.where(state["measured"], state["goal"], np.where(known, given, estimate))
    ready = state["asked"] & (state["still_s"] > MEASURE_AFTER_S) & (abs(head - level) < TOLERANCE)
    state["asked"] &= ~ready
    state["measured"] |= ready
    state["goal"] = goal = clamp(np.where(ready, head, goal), *GIVEN_RANGE)
    state["confirmed"] |= settled | known

    glide = np.maximum(np.abs(goal - state["height"]) / GLIDE_S, SLOWEST_GLIDE) * dt
    height: Floats = np.where(
        first, goal, clamp(goal, state["height"] - glide, state["height"] + glide)
    )
    state["height"] = height
    return height
