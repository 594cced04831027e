"""Smoothing that adds little lag."""

import math

import numpy as np

from mocap_core.arrays import Floats, length

SPEED_CUTOFF_HZ = 1.0
"""The value that the One Euro filter's authors give (Casiez, Roussel and Vogel, 2012)."""


class OneEuro:
    """A low-pass filter on vectors (..., n), whose cut-off is `cutoff_hz + beta * speed`."""

    def __init__(self, first: Floats, cutoff_hz: float, beta: float) -> None:
        self.value: Floats = np.array(first, float)
        self._velocity = np.zeros_like(self.value)
        self._cutoff_hz, self._beta = cutoff_hz, beta

    def step(self, value: Floats, dt_s: float) -> Floats:
        change = value - self.value
        self._velocity += (change / dt_s - self._velocity) * _blend(SPEED_CUTOFF_HZ, dt_s)
        cutoff_hz = self._cutoff_hz + self._beta * length(self._velocity)
        self.value = self.value + change * _blend(cutoff_hz, dt_s)
        return self.value


def _blend(cutoff_hz: Floats | float, dt_s: float) -> Floats | float:
    return 1 / (1 + 1 / (2 * math.pi * cutoff_hz * dt_s))
