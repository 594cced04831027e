"""Gathers one sender's datagrams into frames. VMC marks neither their start nor their end."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from mocap_core.frames import NANOSECONDS
from mocap_drivers.vmc import protocol

IDLE_NS = 4_000_000
"""A pause that ends a frame. One frame's datagrams come closer, and frames up to 240 Hz do not."""

MEMORY_NS = NANOSECONDS
"""A frame is whole once it has all that came in this long before it."""

MOST_KEYS = 256
"""There are 55 bones, and a device takes two."""
MOST_SHAPES = 256

Key: TypeAlias = tuple[str, str]


@dataclass
class Frame:
    arrival_ns: int
    """Of its first datagram."""
    values: dict[Key, Any] = field(default_factory=dict)
    """As in `protocol.Packet`. Under `Blend/Apply` are the weights that it applied."""


class Framer:
    def __init__(self) -> None:
        self._open: Frame | None = None
        self._heard_ns = 0
        self._usual: dict[Key, int] = {}
        self._shapes: dict[str, float] = {}

    @property
    def is_open(self) -> bool:
        return self._open is not None

    def add(self, packet: protocol.Packet, arrival_ns: int) -> list[Frame]:
        """The frames that this datagram ends."""
        frames = self.flush(arrival_ns)
        if self._open and (
            not self._open.values.keys().isdisjoint(packet.values)
            or len(self._open.values) > MOST_KEYS
        ):
            frames.append(self._close(self._open))
        self._heard_ns = arrival_ns
        applied = self._buffer(packet)
        if packet.values:
            frame = self._open = self._open or Frame(arrival_ns)
            frame.values |= packet.values | applied
            if self._usual and frame.values.keys() >= self._usual.keys():
                frames.append(self._close(frame))
        return frames

    def flush(self, now_ns: int) -> list[Frame]:
        """The open frame, if the sender has paused."""
        if self._open and abs(now_ns - self._heard_ns) >= IDLE_NS:
            return [self._close(self._open)]
        return []

    def _buffer(self, packet: protocol.Packet) -> dict[Key, Any]:
        applied = {}
        for shape in packet.shapes:
            if shape is None:
                applied[protocol.APPLY, ""] = self._shapes.copy()
            else:
                self._shapes[shape[0]] = shape[1]
                if len(self._shapes) > MOST_SHAPES:
                    del self._shapes[next(iter(self._shapes))]
        return applied

    def _close(self, frame: Frame) -> Frame:
        usual = self._usual | dict.fromkeys(frame.values, frame.arrival_ns)
        recent = [item for item in usual.items() if abs(frame.arrival_ns - item[1]) < MEMORY_NS]
        self._usual, self._open = dict(recent[-MOST_KEYS:]), None
        return frame
