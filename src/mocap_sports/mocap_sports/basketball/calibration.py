"""One player's gain and spread, from a few free throws.

A ball that is 1% too fast comes down 10 cm long, and nobody who mimes is steady to within 1%. So
errors within the player's own spread are shrunk to a fair shooter's, and larger ones are not.
"""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mocap_core.errors import MocapError
from mocap_sports import vectors
from mocap_sports.basketball import aim
from mocap_sports.basketball.aim import Throw

VERSION = 1

FAIR_SPREAD = 0.02
FAIR_SIDEWAYS = 0.8
"""Standard deviations of a shooter who makes about two in three: of the speed, and in degrees."""
SPREAD = (0.04, 0.3)
SIDEWAYS = (2.5, 15.0)
"""Nobody is taken to be steadier than the least, so those who are score more."""
FORGIVEN = 1.5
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


@dataclass
class Book:
    """By display name. It outlives the node, even halfway through someone's free throws."""

    calibrations: dict[str, Calibration] = field(default_factory=dict)
    free_throws: dict[str, list[Throw]] = field(default_factory=dict)
    """Of those who are being calibrated."""

    def saved(self) -> dict[str, Any]:
        players = {name: each._asdict() for name, each in self.calibrations.items()}
        return {"version": VERSION, "players": players, "free_throws": self.free_throws}

    @classmethod
    def from_saved(cls, saved: Any) -> "Book":
        book = cls()
        if saved is None:
            return book
        try:
            if saved["version"] != VERSION:
                raise MocapError(
                    f"the saved calibrations have version {saved['version']!r}; "
                    f"this reads {VERSION}"
                )
            for name, fields in saved["players"].items():
                book.calibrations[name] = Calibration(**{k: float(v) for k, v in fields.items()})
            for name, throws in saved["free_throws"].items():
                arrays = np.array(throws, float).reshape(len(throws), 3, 3)
                book.free_throws[name] = [Throw(*each) for each in arrays.tolist()]
            if all(min(c.gain, c.spread, c.sideways) > 0 for c in book.calibrations.values()):
                return book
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
