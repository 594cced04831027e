"""From a stretch of movement to an example of a gesture."""

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_drivers.gestures import shapes

STRIDE = 3
"""An example keeps the mean of every so many shapes: ten keys a second."""
FEWEST_KEYS = 4
LONGEST_S = 20.0
LEAST_REACH = 0.35
"""How far some limb must get from its first pose: about 20 degrees."""
STILL = 0.15
"""Of that reach. Within it of the first or the last pose, the performer is waiting."""


def make_example(times: Floats, poses: Poses) -> Floats:
    """(keys, `shapes.SIZE`), without the stillness at either end."""
    seconds = float(times[-1] - times[0]) if len(times) else 0.0
    count = int(seconds * shapes.RATE / STRIDE)
    if count < FEWEST_KEYS:
        raise MocapError(f"{seconds:.2f} s of movement is too little for a gesture")
    if seconds > 3 * LONGEST_S:
        raise MocapError(f"a gesture lasts {LONGEST_S:.0f} s at most, not {seconds:.0f}")
    ticks = times[0] + np.arange(count * STRIDE) / shapes.RATE
    all_shapes = shapes.shapes_of(poses.positions.astype(float))
    even = np.stack([np.interp(ticks, times, column) for column in all_shapes.T], axis=-1)
    keys = even.reshape(count, STRIDE, len(shapes.LIMBS), -1).mean(axis=1)
    # A lost limb is a placeholder, and its movement is not the performer's.
    lost = shapes.limbs_known(poses.confidences).mean(axis=0) < 0.5
    keys[:, lost] = keys[:, lost].mean(axis=0)
    return _trimmed(keys).reshape(-1, shapes.SIZE)


def _trimmed(keys: Floats) -> Floats:
    from_first, from_last = (
        np.sqrt(np.square(keys - end).sum(axis=-1).max(axis=-1) / 2) for end in keys[[0, -1]]
    )
    if from_first.max() < LEAST_REACH:
        raise MocapError("nothing moved enough: a gesture must turn a limb by 20 degrees or more")
    first = np.flatnonzero(from_first > STILL * from_first.max())[0] - 1
    last = np.flatnonzero(from_last > STILL * from_last.max())[-1] + 1
    keys = keys[first : last + 1]
    seconds = len(keys) * STRIDE / shapes.RATE
    if len(keys) < FEWEST_KEYS or seconds > LONGEST_S:
        shortest = FEWEST_KEYS * STRIDE / shapes.RATE
        raise MocapError(f"a gesture lasts from {shortest} to {LONGEST_S:.0f} s, not {seconds:.1f}")
    return keys
