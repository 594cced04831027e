"""One player's gain and spread, from a few free throws.

A ball that is 1% too fast comes down 10 cm long, and nobody who mimes is steady to within 1%. So
errors within the player's own spread are shrunk to a fair shooter's, and larger ones are not.
"""

import math
import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mocap_core.errors import MocapError
from mocap_sports.basketball import aim, vectors
from mocap_sports.basketball.aim import Throw

VERSION = 1

FAIR_SPREAD = 0.012
FAIR_SIDEWAYS = 0.6
"""Standard deviations of a shooter who makes about two in three: of the speed, and in degrees."""
SPREAD = (0.05, 0.3)
SIDEWAYS = (2.5, 15.0)
"""Nobody is taken to be steadier than the least, so those who are score more."""
FORGIVEN = 1.75
"""Standard deviations."""
OWN_ARC = 5.0
"""Degrees by which a player's usual shot may be flatter or steeper than the ideal one."""
DISTANCE = (2.5, 7.5)
AIM = 40.0
"""Metres from the ring, and degrees off it, within which a shot can count as a free throw."""


class Calibration(NamedTuple):
    gain: float
    """Multiplies the game's own."""
    spread: float
    """Of the speed, as a share of it."""
    lift: float
    """Degrees added to the push's elevation."""
    bias: float
    """Degrees to the left of the ring at which the player's usual push points."""
    sideways: float
    """The spread of that."""

    def apply(self, throw: Throw) -> Throw:
        """A harder push still goes further, and a crooked one still goes wide."""
        off = _off_line(throw)
        heading = vectors.heading(throw.velocity) - off
        heading += _forgiven(off - self.bias, self.sideways, FAIR_SIDEWAYS)
        elevation = min(vectors.elevation(throw.velocity) + self.lift, 89.0)
        speed = math.hypot(*throw.velocity) * self.gain
        aimed = throw._replace(velocity=vectors.aimed(heading, elevation))
        if needed := aim.speed_to_score(aimed, elevation):
            speed = needed * math.exp(_forgiven(math.log(speed / needed), self.spread, FAIR_SPREAD))
        return throw._replace(velocity=vectors.aimed(heading, elevation, speed))


def is_free_throw(throw: Throw) -> bool:
    x, y, _ = throw.position
    return DISTANCE[0] < math.hypot(x, y) < DISTANCE[1] and abs(_off_line(throw)) < AIM


def fit(throws: Sequence[Throw]) -> Calibration:
    """From two or more."""
    ideals = [aim.ideal_velocity(np.array(throw.position)).tolist() for throw in throws]
    elevations = [vectors.elevation(throw.velocity) for throw in throws]
    low = _middle([vectors.elevation(a) - b for a, b in zip(ideals, elevations, strict=True)])
    lift = low - _clip(low, -OWN_ARC, OWN_ARC)
    gains = []
    for throw, ideal, elevation in zip(throws, ideals, elevations, strict=True):
        needed = aim.speed_to_score(throw, elevation + lift) or math.hypot(*ideal)
        gains.append(math.log(needed / math.hypot(*throw.velocity)))
    offs = [_off_line(throw) for throw in throws]
    return Calibration(
        gain=math.exp(_middle(gains)),
        spread=_clip(statistics.stdev(gains), *SPREAD),
        lift=lift,
        bias=_middle(offs),
        sideways=_clip(statistics.stdev(offs), *SIDEWAYS),
    )


def to_saved(calibrations: dict[str, Calibration]) -> dict[str, Any]:
    return {"version": VERSION, "players": {k: v._asdict() for k, v in calibrations.items()}}


def from_saved(saved: Any) -> dict[str, Calibration]:
    try:
        if saved and saved["version"] != VERSION:
            raise MocapError(
                f"the saved calibrations have version {saved['version']!r}; this reads {VERSION}"
            )
        calibrations = {
            name: Calibration(**{key: float(value) for key, value in fields.items()})
            for name, fields in (saved["players"] if saved else {}).items()
        }
        if all(min(each.gain, each.spread, each.sideways) > 0 for each in calibrations.values()):
            return calibrations
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise MocapError("the saved calibrations are damaged; give state_file another path")


def _off_line(throw: Throw) -> float:
    """Degrees to the left of the ring."""
    return vectors.turn(vectors.between(throw.position, vectors.ZERO), throw.velocity)


def _forgiven(error: float, spread: float, fair: float) -> float:
    return error - _clip(error, -FORGIVEN * spread, FORGIVEN * spread) * (1 - fair / spread)


def _middle(values: list[float]) -> float:
    """The mean without the two extremes, so that one fumble spoils nothing."""
    return statistics.fmean(sorted(values)[1:-1] if len(values) > 3 else values)


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
