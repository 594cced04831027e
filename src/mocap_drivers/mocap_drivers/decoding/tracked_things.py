"""Props and rigid bodies, for which devices give a pose but no velocity."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS, ObjectFrame, Origin

UNNAMED = "prop"
UNKNOWN_SIZE = 0.1
LONGEST_GAP_NS = NANOSECONDS // 4
"""After longer unseen, a thing's last position says little about its speed."""
MOST_REMEMBERED = 2048


class Thing(NamedTuple):
    id: str
    kind: str
    position: Floats
    rotation: Floats
    size: float = UNKNOWN_SIZE


class TrackedThings:
    """One source's. A velocity is the step from the last position, or 0 if there is none."""

    def __init__(self) -> None:
        self._seen: dict[str, tuple[int, int, Floats]] = {}

    def frame(self, origin: Origin, things: Sequence[Thing], device_ns: int) -> ObjectFrame:
        """Speeds go by `device_ns`, since stamps shift as the clocks are matched."""
        ids, kinds, positions, rotations, sizes = zip(*things, strict=True)
        velocities = np.zeros((len(ids), 3))
        if len(self._seen) > MOST_REMEMBERED:
            self._seen.clear()
        for row, (id, position) in enumerate(zip(ids, positions, strict=True)):
            epoch, then_ns, before = self._seen.get(id, (None, 0, position))
            if epoch == origin.epoch and 0 < device_ns - then_ns <= LONGEST_GAP_NS:
                velocities[row] = (position - before) * (NANOSECONDS / (device_ns - then_ns))
            self._seen[id] = origin.epoch, device_ns, position
        return ObjectFrame(
            origin,
            ids,
            kinds,
            np.array(sizes),
            np.array(positions),
            np.array(rotations),
            velocities,
        )
