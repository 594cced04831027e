"""One client at the end of a slow line, in a process of its own."""

import asyncio
import contextlib
import time
from typing import NamedTuple

from mocap_bringup.bench.slow_line import Direction, slow_line
from mocap_relay.client import Client, Frame, Media, Voice


class Received(NamedTuple):
    """Each list has the time at which each thing was captured, and the time at which it came."""

    poses: list[tuple[float, float]]
    """The performers'."""
    events: list[tuple[float, float]]
    voices: list[tuple[float, float]]
    pictures: list[tuple[float, float]]
    carried: list[tuple[float, int]]
    """The line's bytes so far, at some times."""


class Throttled:
    def __init__(self, port: int, delay: float, rate: float, looking_at: list[str]) -> None:
        self._loop, self._stack = asyncio.new_event_loop(), contextlib.AsyncExitStack()
        self._down = Direction(delay, rate)
        self._loop.run_until_complete(self._connect(port, Direction(delay), looking_at))

    def listen(self, seconds: float) -> Received:
        return self._loop.run_until_complete(self._listen(seconds))

    def close(self) -> None:
        self._loop.run_until_complete(self._stack.aclose())

    async def _connect(self, port: int, up: Direction, looking_at: list[str]) -> None:
        enter = self._stack.enter_async_context
        near_port = await enter(slow_line(port, up, self._down))
        self._client = await enter(Client(f"127.0.0.1:{near_port}"))
        self._media = await enter(Media(self._client))
        await self._media.look_at(looking_at)

    async def _listen(self, seconds: float) -> Received:
        received = Received([], [], [], [], [])

        async def watch() -> None:
            async for item in self._client:
                received.carried.append((now := time.time(), self._down.carried))
                if isinstance(item, Frame):
                    shown = zip(item.names, item.times, item.fresh, strict=True)
                    times = (at for name, at, fresh in shown if fresh and name not in item.audience)
                    received.poses.extend((at, now) for at in times)
                elif item.kind == "bench":
                    received.events.append((item.time, now))

        async def hear() -> None:
            async for item in self._media:
                kept = received.voices if isinstance(item, Voice) else received.pictures
                kept.append((item.time, time.time()))

        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.gather(watch(), hear()), seconds)
        return received
