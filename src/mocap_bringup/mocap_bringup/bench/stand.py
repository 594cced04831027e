"""A test stand: a crowd's publisher, the real relay node, and spectators."""

import contextlib
import math
import socket
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import psutil

from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.processes import START_WITHIN_S, node_command, running_process
from mocap_bringup.bench.spectators import Audience, Spectator
from mocap_bringup.bench.worker import Worker, cpu_seconds
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_relay.codec.decoder import Records
from mocap_relay.protocol import TICKS_PER_SECOND

DRAIN_S = 0.3
NEVER_S = 3600.0
"""Stands for the latency of what never came, since JSON has no infinity."""


class Run(NamedTuple):
    """What happened while the publisher played."""

    stamps: list[float]
    lateness: list[float]
    """Seconds by which the publisher overslept each stamp: the machine's own jitter."""
    published: int
    """Avatar-frames."""
    events: int
    cpu: float
    """Seconds, of the whole relay process."""
    delivered: Floats
    """Avatar-frames, for each spectator."""
    state_bytes: Floats

    @property
    def percent(self) -> float:
        """Delivered, of all that should have been: a source that fell behind does not help."""
        seconds = self.stamps[-1] - self.stamps[0]
        kept_up = seconds / (seconds + max(self.lateness[-1] - DRAIN_S, 0))
        return float(100 * kept_up * self.delivered.mean() / self.published)

    @property
    def microseconds_each(self) -> float:
        """CPU time for each delivered avatar-frame."""
        return 1e6 * self.cpu / max(float(self.delivered.sum()), 1)


class Stand(contextlib.ExitStack):
    """With `staged`, bodies go through the `stage` node, as they do in a show.

    With `bodies`, the `body` node runs too.
    """

    def __init__(self, crowd: Crowd, *, staged: bool = False, bodies: bool = False) -> None:
        super().__init__()
        self.spectators: list[Spectator] = []
        self.motion_time = 0.0
        self.nodes: dict[str, psutil.Process] = {}
        self._crowd, self._staged, self._bodies = crowd, staged, bodies

    def __enter__(self) -> "Stand":
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def add(self, spectator: Spectator) -> None:
        self.audience.add(spectator)
        self.spectators.append(spectator)

    def seat(self, count: int, **options: Any) -> list[Spectator]:
        seated = [Spectator(self.port, **options) for _ in range(count)]
        for spectator in seated:
            self.add(spectator)
        self.audience.read_for(0.1)
        return seated

    def warm_up(self, avatars: int, rate: float) -> None:
        """Puts everyone on stage, so that what follows is the steady state."""
        self.play([avatars] * round(rate), rate)

    def play(
        self,
        avatars: Sequence[int],
        rate: float,
        meanwhile: Callable[[], None] = lambda: None,
        turn_after: float = math.inf,
    ) -> Run:
        """A frame for each count in `avatars`. From `turn_after` seconds on, it goes backward."""
        elapsed = np.arange(len(avatars) + 1) / rate
        moments = self.motion_time + np.minimum(elapsed, 2 * turn_after - elapsed)
        for spectator in self.spectators:
            spectator.records = spectator.state_bytes = spectator.events = 0
        cpu = cpu_seconds(self.relay)
        self._publisher.start("play", avatars, rate, moments)
        self.motion_time = moments[-1]
        meanwhile()
        self.audience.read_until(self._publisher.done)
        stamps, lateness, events = self._publisher.result()
        self.audience.read_for(DRAIN_S)
        return Run(
            stamps,
            lateness,
            sum(avatars),
            events,
            cpu_seconds(self.relay) - cpu,
            np.array([spectator.records for spectator in self.spectators], float),
            np.array([spectator.state_bytes for spectator in self.spectators], float),
        )

    def _start(self) -> None:
        self.port = free_port()
        self.relay = self.nodes["relay"] = self._node("mocap_relay.ros.node:main", port=self.port)
        if self._staged:
            self.nodes["stage"] = self._node("mocap_stage.node:main")
        if self._bodies:
            self.nodes["body"] = self._node("mocap_body.node:main")
        topic = "sources/skeletons" if self._staged else "skeletons"
        self._publisher = Worker(
            "mocap_bringup.bench.ros.publisher:Publisher", self._crowd, "bench", topic
        )
        self.callback(self._publisher.close)
        self.audience = self.enter_context(contextlib.closing(Audience()))

        deadline = time.monotonic() + START_WITHIN_S
        while not (self.spectators and self.play([1] * 10, 60).delivered.all()):
            if time.monotonic() > deadline or self.relay.status() == psutil.STATUS_ZOMBIE:
                raise MocapError("the relay did not start, or nothing reaches it")
            with contextlib.suppress(ConnectionRefusedError):
                self.seat(1 - len(self.spectators))
            time.sleep(0.1)
        scout = self.spectators.pop()
        self.audience.remove(scout)
        scout.socket.close()

    def _node(self, entry: str, **parameters: Any) -> psutil.Process:
        command = node_command(entry, "bench", **parameters)
        return psutil.Process(self.enter_context(running_process(command)).pid)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def latencies(messages: list[tuple[float, Records]]) -> Floats:
    """Seconds from capture to arrival, for each record."""
    each = [arrived - records.stamps / TICKS_PER_SECOND for arrived, records in messages]
    return np.concatenate(each) if each else np.array([NEVER_S])
