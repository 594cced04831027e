"""Frames out of a serial stream that may start anywhere and carry noise."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats

GRAVITY = 9.80665
INCOMPLETE, NOT_A_FRAME = -1, 0


class Sample(NamedTuple):
    """What a sensor sent for one instant, in SI units; see `ImuReading`."""

    orientation: Floats | None = None
    angular_velocity: Floats | None = None
    acceleration: Floats | None = None
    counter: int | None = None
    """Wraps at 16 bits."""
    ticks: int | None = None
    """Of 0.1 ms. Wraps at 32 bits."""
    doubted: bool = False
    """The sensor does not vouch for its orientation."""


class Framer:
    """`measure(buffer, start, streak)` gives the length of the frame that starts there with a sync
    byte, or else `INCOMPLETE` or `NOT_A_FRAME`."""

    def __init__(self, sync: int, measure: Callable[[bytes, int, int], int]) -> None:
        self._sync, self._measure = sync, measure
        self._buffer = b""
        self.skipped = 0
        """Bytes that were in no frame."""
        self.streak = 0
        """Frames since the last of those."""

    def frames(self, data: bytes) -> list[bytes]:
        buffer, start, frames = self._buffer + data, 0, []
        while start < len(buffer):
            size = NOT_A_FRAME
            if buffer[start] == self._sync:
                size = self._measure(buffer, start, self.streak)
            if size == INCOMPLETE:
                break
            if size == NOT_A_FRAME:
                # Only one byte goes: a real frame may start inside what looked like one.
                self.skipped, self.streak, start = self.skipped + 1, 0, start + 1
            else:
                frames.append(buffer[start : start + size])
                self.streak, start = self.streak + 1, start + size
        self._buffer = buffer[start:]
        return frames


class Reader(Protocol):
    """One protocol's stream."""

    framer: Framer

    def read(self, frame: bytes) -> list[Sample]:
        """The samples that this frame completes. It may raise `BadPacket`."""


def from_wxyz(values: Floats) -> Floats | None:
    """None unless it is near unit length."""
    norm = np.sqrt(values @ values)
    return values[[1, 2, 3, 0]] / norm if abs(norm - 1) < 0.05 else None


def from_roll_pitch_yaw(radians: Floats) -> Floats:
    return quat.from_euler("zyx", radians[::-1])
