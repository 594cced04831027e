"""Key poses of the puppet, joined into a smooth loop."""

from typing import Any

import numpy as np

from mocap_core.arrays import TINY, Floats
from mocap_core.poses import Poses
from mocap_drivers.scripted import puppet

GRAVITY = 9.81

_LEAD_S = {"look": 0.12, "nod": 0.06, "twist": 0.03}
"""The eyes go first. Parts that start and stop all at once look mechanical."""

_SWAY = {
    "x": (0.006, 5.3),
    "y": (0.008, 6.7),
    "lean": (0.5, 3.7),
    "look": (1.5, 4.3),
    "nod": (1.0, 2.9),
}
"""Nobody stands quite still: an amplitude, and roughly its period in seconds."""


class Choreography:
    """Starts from `puppet.STANDING` changed by `start`, and must end as it began."""

    def __init__(self, **start: Any) -> None:
        self._times = [0.0]
        self._keys = [{**puppet.STANDING, **start}]
        self._jumps: list[tuple[float, float]] = []

    @property
    def seconds(self) -> float:
        return self._times[-1]

    def to(self, seconds: float, **controls: Any) -> None:
        """Moves these controls over `seconds`, and holds the rest. `hands` sets both."""
        if "hands" in controls:
            controls["left"] = controls["right"] = controls.pop("hands")
        self._times.append(self.seconds + seconds)
        self._keys.append({**self._keys[-1], **controls})

    def jump(self, after_s: float, height: float) -> None:
        """Leaves the floor `after_s` from now, with a dip before and after."""
        self._jumps.append((self.seconds + after_s, height))

    def close(self, seconds: float) -> None:
        """Returns to the first pose, by the shorter turn."""
        first = self._keys[0]
        turns = round((self._keys[-1]["facing"] - first["facing"]) / 360)
        self.to(seconds, **{**first, "facing": first["facing"] + 360 * turns})

    def at(self, times: Floats, scale: float = 1.0) -> Poses:
        """Head and hands at any (frames,) seconds, for a performer `scale` times the puppet."""
        knots, times = np.array(self._times), times % self.seconds
        controls = {}
        for name in puppet.STANDING:
            values = np.array([key[name] for key in self._keys], float)
            when = (times + _LEAD_S.get(name, 0.0)) % self.seconds
            controls[name] = _hermite(when, knots, values, _loop_slopes(knots, values))
        for name, (amplitude, period) in _SWAY.items():
            cycles = max(round(self.seconds / period), 1)
            controls[name] += amplitude * np.sin(2 * np.pi * cycles * times / self.seconds)
        for take_off, height in self._jumps:
            controls["rise"] += _jump(times - take_off, height, GRAVITY / scale)
        return puppet.pose(controls, scale)


def _jump(times: Floats, height: float, gravity: float) -> Floats:
    """The hips' rise around a take-off at time 0. In flight the cubic is exactly a parabola."""
    speed = np.sqrt(2 * gravity * height)
    flight, tiptoe, dip = 2 * speed / gravity, 0.06, 0.06 + 0.6 * height
    knots = np.array([-0.65, -0.25, 0, flight, flight + 0.2, flight + 0.6])
    values = np.array([0, -dip, tiptoe, tiptoe, -0.8 * dip, 0])
    return _hermite(times, knots, values, np.array([0, 0, speed, -speed, 0, 0]))


def _loop_slopes(knots: Floats, values: Floats) -> Floats:
    """Harmonic means of the slopes on either side, with which a curve never overshoots a key."""
    after = (np.diff(values, axis=0).T / np.diff(knots)).T
    before = np.roll(after, 1, axis=0)
    product = np.maximum(before * after, 0)
    slopes = 2 * product * np.sign(after) / np.maximum(np.abs(before + after), TINY)
    return np.concatenate([slopes, slopes[:1]])


def _hermite(times: Floats, knots: Floats, values: Floats, slopes: Floats) -> Floats:
    """The cubic spline with these values and slopes (knots, ...). Its ends are held."""
    place = np.interp(times, knots, np.arange(len(knots)))
    i = np.minimum(place.astype(int), len(knots) - 2)
    u, span = place - i, knots[i + 1] - knots[i]
    a, b = values[i].T, values[i + 1].T
    bend = span * u * (1 - u) * ((1 - u) * slopes[i].T - u * slopes[i + 1].T)
    curve: Floats = (a + (b - a) * u * u * (3 - 2 * u) + bend).T
    return curve
