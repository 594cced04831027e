"""What a way of inferring bodies is given, and what it must do."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mocap_core.arrays import Bools, Floats, Ints
from mocap_core.poses import Poses

Ground: TypeAlias = Callable[[Floats], Floats]
"""Heights (...) of the ground at world points (..., 2), in metres."""

State: TypeAlias = NDArray[Any]
"""A structured array with one record for each player."""


def level_ground(floor: float) -> Ground:
    return lambda points: np.full(points.shape[:-1], floor)


class Tracking(NamedTuple):
    """One instant of a batch of players, each on their own clock."""

    trackers: Poses
    """(players, 22). The head always has a pose; any other joint may be lost."""
    scale: Floats
    """(players,) size relative to `rig.REST_OFFSETS`."""
    dt: Floats
    """(players,) seconds since each one's last frame, above zero."""
    ground: Ground

    def of(self, players: Ints | Bools) -> "Tracking":
        return Tracking(self.trackers[players], self.scale[players], self.dt[players], self.ground)

    def settled(self) -> "Tracking":
        """This instant, held for so long that anything smoothed has caught up with it."""
        return self._replace(dt=np.full_like(self.dt, 10.0))


class Method(Protocol):
    """Infers whole bodies. All that it remembers of a player is in their record of `state`."""

    @property
    def memory(self) -> np.dtype[Any]:
        """The fields of that record."""

    def start(self, state: State, tracking: Tracking) -> None:
        """Fills in the zeroed records of players who have no past. A `step` follows."""

    def step(self, state: State, tracking: Tracking) -> Poses:
        """Advances `state` in place, and returns the (players, 22) bodies."""
