"""A client that follows a show from a thread of its own, and notes what it is shown."""

import asyncio
import contextlib
import itertools
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from mocap_bringup.bench.checks import Check, at_most
from mocap_bringup.bench.ros.soak.signs import Signs
from mocap_bringup.bench.ros.soak.troupe import AVATAR, TICK
from mocap_core.errors import MocapError
from mocap_relay.client import Client, Event, Frame

SHOOTER = "shooter"
ASK_EVERY_S = 0.25


class Witness:
    """Its signs are shooter, suit, crowd, ball, prop, score and events, each "at the `where`"."""

    def __init__(self, port: int, where: str, signs: Signs) -> None:
        self.points = 0
        self._client = Client(f"127.0.0.1:{port}", patience=None)
        self._where, self._signs = where, signs
        self._ticks: list[int] = []
        self._missed = self._score_falls = 0
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=[self._run()])
        self._stop = asyncio.Event()

    def __enter__(self) -> "Witness":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self._loop.close()

    def ask(self, service: str, request: dict[str, Any], expected: str) -> Future[None]:
        """Calls a service again and again, until an answer or a refusal has the expected words."""
        return asyncio.run_coroutine_threadsafe(self._ask(service, request, expected), self._loop)

    def checks(self, scenario: str) -> Iterator[Check]:
        ticks, name = self._ticks.copy(), f"{scenario}: at the {self._where},"
        due = max(ticks) - ticks[0] + 1
        yield at_most(f"{name} events lost, of {due}", due - len(set(ticks)), 0)
        yield at_most(f"{name} gaps reported in any node's events", self._missed, 0)
        disorder = sum(later <= earlier for earlier, later in itertools.pairwise(ticks))
        yield at_most(f"{name} events repeated or out of order", disorder, 0)
        yield at_most(f"{name} times that the score fell", self._score_falls, 0)

    async def _run(self) -> None:
        following = asyncio.create_task(self._follow())
        await self._stop.wait()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in {following, *others}:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    async def _follow(self) -> None:
        async with self._client:
            async for item in self._client:
                if isinstance(item, Frame):
                    self._on_frame(item)
                else:
                    self._on_event(item)

    async def _ask(self, service: str, request: dict[str, Any], expected: str) -> None:
        answered = asyncio.Event()

        async def once() -> None:
            try:
                message = (await self._client.call(service, **request))["message"]
            except MocapError as error:
                message = str(error)
            if expected in message:
                answered.set()

        calls = []  # Side by side, since one that went to the dead node waits for seconds
        while not answered.is_set():
            calls.append(asyncio.create_task(once()))
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(answered.wait(), ASK_EVERY_S)

    def _on_frame(self, frame: Frame) -> None:
        for name, captured in zip(frame.names, frame.times.tolist(), strict=True):
            kind = SHOOTER if name == SHOOTER else "crowd" if name.startswith(AVATAR) else "suit"
            self._note(kind, captured)
        for thing in frame.objects:
            self._note("ball" if thing.kind == "basketball" else "prop", frame.time)
        if score := self._client.facts.get("score/basketball"):
            self._score_falls += sum(score["points"]) < self.points
            self.points = sum(score["points"])
            if self.points:
                self._note("score", frame.time)

    def _on_event(self, event: Event) -> None:
        self._missed += event.kind == "missed"
        if event.kind == TICK:
            self._ticks.append(event.details["number"])
            self._note("events", event.time)

    def _note(self, what: str, captured: float) -> None:
        self._signs.note(f"{what} at the {self._where}", captured)
