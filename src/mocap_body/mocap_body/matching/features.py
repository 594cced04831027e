"""What is compared: a few vectors that describe a pose and where it is going.

They are at an average adult's size. Points are measured from the ground under the head.
"""

import numpy as np

from mocap_body.geometry import flat, heading, raised
from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, length

AHEAD_S = np.array([0.2, 0.45, 0.8])
PATH, HEADINGS, FEET, FOOT_SPEEDS = slice(0, 3), slice(3, 6), slice(6, 8), slice(8, 10)
NEXT_FEET = slice(10, 12)  # At the first of those times, from where the head is then
KNEES = slice(12, 14)
LEGS = slice(FEET.start, KNEES.stop)
HIPS, HEAD, HEAD_SPEED, CHEST, FACING = range(14, 19)
COUNT = 19

TIPTOE = (0.015, 0.055)
"""Between these heights above standing, a head passes from flat feet to the clips on tiptoe."""
SWAY_S = 0.12
"""The hips swing with each step. The facing is theirs, averaged over about this long."""

# The price of a unit of difference along the ground and upward. Chosen by the error on CMU
# subjects 06 and 16, with a database of the other training subjects.
WEIGHTS = np.zeros((COUNT, 2))
WEIGHTS[PATH] = [[0.45, 0], [0.35, 0], [0.2, 0]]
WEIGHTS[HEADINGS] = [0.1, 0]
WEIGHTS[FEET] = [1.0, 1.5]
WEIGHTS[FOOT_SPEEDS] = [0.15, 0.15]
WEIGHTS[NEXT_FEET] = [1.0, 1.0]
WEIGHTS[KNEES] = [0.8, 0.8]
WEIGHTS[HIPS] = [2.5, 1.5]
WEIGHTS[HEAD] = [0, 2.0]
WEIGHTS[HEAD_SPEED] = [0.15, 0.2]
WEIGHTS[CHEST] = [0.5, 0.5]
TIPTOE_WEIGHT = 0.15
SLOW = 0.3

_HEAD, _FEET = rig.index("head"), rig.pair("foot")


def describe(times: Floats, positions: Floats, rotations: Floats) -> Floats:
    """(frames, COUNT, 3) in the world's axes, from a whole recording's joints."""
    head, feet = positions[:, _HEAD], positions[:, _FEET]
    origin = head * (1, 1, 0)
    nearby = times[:, None] + SWAY_S * np.linspace(-1.5, 1.5, 7)
    hips = -1j * flat(quat.rotate(rotations[:, 0], Y))
    yaw = np.unwrap(np.angle(np.interp(nearby, times, hips).mean(axis=1)))
    ahead = times[:, None] + AHEAD_S
    speed = np.gradient(head, times, axis=0)
    # Past its end, a recording is taken to go on as it was.
    path = np.interp(ahead, times, flat(head)) + np.maximum(ahead - times[-1], 0) * flat(speed[-1])

    vectors = np.empty((len(times), COUNT, 3))
    vectors[:, PATH] = raised(path - flat(head)[:, None], 0)
    vectors[:, HEADINGS] = raised(heading(np.interp(ahead, times, yaw)), 0)
    vectors[:, FEET] = feet - origin[:, None]
    soon = np.minimum(np.searchsorted(times, ahead[:, 0] - 0.01), len(times) - 1)
    vectors[:, NEXT_FEET] = vectors[soon, FEET]
    vectors[:, KNEES] = positions[:, rig.pair("lower_leg")] - origin[:, None]
    vectors[:, FOOT_SPEEDS] = np.gradient(feet, times, axis=0)
    vectors[:, HIPS], vectors[:, HEAD] = positions[:, 0] - origin, head - origin
    vectors[:, HEAD_SPEED] = speed
    vectors[:, CHEST] = quat.rotate(rotations[:, rig.index("upper_chest")], X)
    vectors[:, FACING] = raised(heading(yaw), 0)
    return vectors


def turned(vectors: Floats, yaw: Floats) -> Floats:
    """(n, k, 3) vectors, each row of them turned about z by its (n,) angle."""
    return raised(flat(vectors) * heading(yaw)[:, None], vectors[..., 2])


def keys(vectors: Floats) -> Floats:
    """(n, size) for vectors in the body's axes. The cost of a match is the squared distance."""
    weights = WEIGHTS[:, [0, 0, 1]]
    # Standing and strolling differ more than two runs do, so speeds count by about their roots.
    vectors = vectors.copy()
    ahead = vectors[:, PATH] / AHEAD_S[:, None]
    vectors[:, PATH] = ahead / np.sqrt(length(ahead) + SLOW)
    above = vectors[:, HEAD, 2:] - rig.REST_HEAD_HEIGHT
    tiptoe = TIPTOE_WEIGHT * np.interp(above, TIPTOE, (0, 1))
    return np.concatenate([(vectors * weights)[:, weights > 0], tiptoe], axis=1, dtype=np.float32)
