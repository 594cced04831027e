"""Holding remote performers' frames until they are due."""

import asyncio
from collections import deque
from collections.abc import Callable

from mocap_relay import clock


class DelayLine:
    """Calls each job at its time, and each performer's in the order in which they came.

    A timer for each job would not keep that order: two that are due together may run either way.
    """

    def __init__(self) -> None:
        self._lines: dict[str, deque[Callable[[], None]]] = {}

    def put(self, performer: str, due: float, job: Callable[[], None]) -> None:
        """`due` is on the gateway's clock. A job that is late runs at once."""
        self._lines.setdefault(performer, deque()).append(job)
        asyncio.get_running_loop().call_later(max(due - clock.now(), 0), self._run_next, performer)

    def clear(self) -> None:
        """Forgets the jobs that are waiting."""
        self._lines.clear()

    def _run_next(self, performer: str) -> None:
        if not (line := self._lines.get(performer)):
            return
        job = line.popleft()
        if not line:
            del self._lines[performer]
        job()
