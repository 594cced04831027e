"""Easing and smoothing in seconds, so that the frame rate does not matter."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]
"""Real or complex numbers."""


def clamp(x: Values, low: Values | float, high: Values | float) -> Values:
    """`np.clip`, at a third of its cost on small arrays."""
    clamped: Values = np.minimum(np.maximum(x, low), high)
    return clamped


def ramp(x: Values, start: Values | float, end: Values | float) -> Values:
    """0 at `start` and 1 at `end`, level beyond both and smooth between."""
    t = clamp((x - start) / (end - start), 0.0, 1.0)
    eased: Values = t * t * (3 - 2 * t)
    return eased


def mix(a: Values | float, b: Values | float, share: Values) -> Values:
    mixed: Values = a + (b - a) * share
    return mixed


def soft_limit(x: Values, start: Values | float, limit: Values | float) -> Values:
    """`x` up to `start`; from there it bends to approach `limit`."""
    room = limit - start
    limited: Values = np.minimum(x, start) + room * np.tanh(np.maximum(x - start, 0) / room)
    return limited


def follow(value: Values, target: Values, lag_s: Values | float, dt: Values) -> Values:
    """Moves `value` toward `target` in place, and returns it. It trails a ramp by `lag_s`."""
    value += (value - target) * np.expm1(-dt / lag_s)
    return value


def spring(value: Values, speed: Values, target: Values, lag_s: float, dt: Values) -> Values:
    """Like `follow`, but critically damped: `speed`, also updated in place, never jumps."""
    rate = 2 / lag_s
    offset = value - target
    drift, decay = speed + offset * rate, np.exp(-rate * dt)
    value[...] = target + (offset + drift * dt) * decay
    speed[...] = (speed - drift * rate * dt) * decay
    return value


def arrive(value: Values, speed: Values, goal: Values, left_s: Values, dt: Values) -> None:
    """Advances in place along the cubic that comes to rest on `goal` in `left_s` seconds."""
    left_s = np.maximum(left_s, dt)
    t, gap, carry = dt / left_s, goal - value, speed * left_s
    value += gap * t * t * (3 - 2 * t) + carry * t * (1 - t) ** 2
    speed[...] = (gap * 6 * t + carry * (1 - 3 * t)) * (1 - t) / left_s
