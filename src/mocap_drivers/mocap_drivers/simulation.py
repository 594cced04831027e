"""What the simulators share. Each driver's `sim` module has `Settings`, `ABOUT` and `run`."""

import math
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_core.settings import setting
from mocap_drivers.udp import Sender

T = TypeVar("T")

CATCH_UP_S = 1.0
"""Any later than this, as after Ctrl-Z, the stream carries on from where it stopped."""

_CHUNK = 30
"""Samples interpolated at once: NumPy's cost is mostly per call."""


@dataclass(frozen=True, kw_only=True)
class SimSettings:
    loop: bool = setting(False, "Start again when the longest recording ends")
    seconds: float = setting(math.inf, "Stop after this long", low=0.001)
    rate: float = setting(60.0, "Samples a second", low=1, high=240)


@dataclass(frozen=True, kw_only=True)
class UdpSimSettings(SimSettings):
    host: str = setting("127.0.0.1", "Where to send")
    port: int = setting(0, "UDP port", low=1, high=65535)


class Sample(NamedTuple):
    at_s: float
    """Since the start. It keeps rising through a loop."""
    number: int
    """Of the sample within the recordings. A loop sends it back to 0."""
    poses: Poses
    """(motions, 22)."""


def sample_count(motions: Sequence[Motion], rate: float) -> int:
    # The slack lets a last frame count whose time was rounded in its file.
    return math.floor(max(motion.duration for motion in motions) * rate + 0.05) + 1


def timeline(motions: Sequence[Motion], rate: float, loop: bool = False) -> Iterator[Sample]:
    """The motions side by side at a steady rate. A shorter one holds its last pose."""
    count, start_s = sample_count(motions, rate), 0.0
    while True:
        for first in range(0, count, _CHUNK):
            numbers = np.arange(first, min(first + _CHUNK, count))
            poses = Poses.stack([motion.at(numbers / rate) for motion in motions])
            for row, number in enumerate(numbers.tolist()):
                yield Sample(start_s + number / rate, number, poses[:, row])
        if not loop:
            return
        start_s += count / rate


def paced(timed: Iterable[tuple[float, T]], seconds: float = math.inf) -> Iterator[T]:
    """Yields each item when its seconds from the start have passed."""
    start_s = time.perf_counter()
    for at_s, item in timed:
        if at_s >= seconds:
            return
        wait_s = start_s + at_s - time.perf_counter()
        if wait_s < -CATCH_UP_S:
            start_s -= wait_s
        time.sleep(max(wait_s, 0))
        yield item


def send_udp(
    timed: Iterable[tuple[float, Sequence[bytes]]],
    motions: Sequence[Motion],
    settings: UdpSimSettings,
) -> None:
    """Sends the datagrams of each sample at its time."""
    with Sender(settings.host, settings.port) as sender:
        names = ", ".join(motion.performer for motion in motions)
        print(f"sending {names} to UDP port {settings.port} of {settings.host}", file=sys.stderr)
        for datagrams in paced(timed, settings.seconds):
            for datagram in datagrams:
                sender.put(datagram)
