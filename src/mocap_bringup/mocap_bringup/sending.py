"""A source's bodies, sent up to a gateway: a connection for each performer."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame
from mocap_core.poses import Poses
from mocap_drivers.source import Log, Source
from mocap_relay.client import Client, Interest

WAITING_FRAMES = 64
"""Kept for a connection that is slow. Older ones are dropped."""
SHORTEST_STEP_NS = NANOSECONDS // 300
"""A faster device is thinned out, as a gateway drops a client at 400 messages a second."""
STALE_S = 0.5
RELEASE_S = 1.0
"""A body that has been silent this long gives up its connection, and its token."""
MOST_BODIES = 32

now_ns = time.perf_counter_ns
"""The clock that stamps must follow, which is the one that the client maps to the gateway's."""


@dataclass(frozen=True)
class Destination:
    url: str
    world: str = ""
    tokens: Sequence[str] = ()
    """One for each body. With none, each body goes by the name that the device gives it."""
    only: Sequence[str] = ()
    """The device's names for the bodies to send, in the order of `tokens`; by default, all."""

    def client(self, token: str, name: str = "") -> Client:
        nobody = Interest(performers=frozenset(), rate=0.1)
        return Client(
            self.url, token=token, world=self.world, name=name, interest=nobody, patience=None
        )


class _Pose(NamedTuple):
    stamp_ns: int
    pose: Poses
    height: float | None
    """None for a whole body."""


class _Link:
    """One body's connection."""

    def __init__(self, client: Client, token: str, name: str, log: Log) -> None:
        self.token, self.heard_s = token, time.monotonic()
        self._waiting: deque[_Pose] = deque(maxlen=WAITING_FRAMES)
        self._filled = asyncio.Event()
        self._stamp_ns = 0
        self.task = asyncio.create_task(self._run(client, name, log))

    def put(self, pose: _Pose) -> None:
        self.heard_s = time.monotonic()
        if 0 <= pose.stamp_ns - self._stamp_ns < SHORTEST_STEP_NS:
            return
        self._stamp_ns = pose.stamp_ns
        self._waiting.append(pose)
        self._filled.set()

    async def _run(self, client: Client, name: str, log: Log) -> None:
        was_connected = False
        async with client:
            while await self._filled.wait():
                self._filled.clear()
                if client.connected and not was_connected:
                    log.info(f"sending {name} as {client.welcome['name']}")
                elif was_connected and not client.connected:
                    log.warning(f"lost the gateway; reconnecting for {name}")
                was_connected = client.connected
                while self._waiting:
                    await _send(client, self._waiting.popleft())


async def _send(client: Client, item: _Pose) -> None:
    at = item.stamp_ns / NANOSECONDS + client.clock.offset
    # Until a ping has come back, the offset is wrong by the network's delay.
    if client.connected and (not len(client.clock) or at < client.now() - STALE_S):
        return
    if item.height is None:
        await client.send_skeleton(item.pose, at)
    else:
        await client.send_trackers(item.pose, item.height, at)


class Sender:
    def __init__(self, destination: Destination, log: Log) -> None:
        self._destination, self._log = destination, log
        self._links: dict[tuple[str, str, str], _Link] = {}
        self._left_out: set[str] = set()

    async def run(self, source: Source) -> None:
        """Until a recording ends, or the gateway refuses for good."""
        try:
            while not source.device.finished:
                capture = await asyncio.to_thread(source.read)
                self._tidy()
                for frame in capture.bodies:
                    self._put(frame, whole=True)
                for frame in capture.trackers:
                    self._put(frame, whole=False)
            self._log.info(f"{source.device.where} has ended")
        finally:
            tasks = [link.task for link in self._links.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _tidy(self) -> None:
        for key, link in list(self._links.items()):
            if link.task.done():
                link.task.result()
            if time.monotonic() > link.heard_s + RELEASE_S:
                self._links.pop(key).task.cancel()

    def _put(self, frame: BodyFrame, whole: bool) -> None:
        for row, (id, name) in enumerate(zip(frame.ids, frame.names, strict=True)):
            # A token brings its own name, so the device's may change with no new connection.
            key = frame.origin.source, id, "" if self._destination.tokens else name
            if key not in self._links and (token := self._free_token(name)) is not None:
                client = self._destination.client(token, " ".join(name.split())[:60])
                self._links[key] = _Link(client, token, name, self._log)
            if link := self._links.get(key):
                height = 0.0 if frame.heights is None else float(frame.heights[row])
                link.put(_Pose(frame.origin.stamp_ns, frame.poses[row], None if whole else height))

    def _free_token(self, name: str) -> str | None:
        """None if this body is not to be sent, and "" if it needs no token."""
        tokens, only = self._destination.tokens, list(self._destination.only)
        if only and name not in only:
            why = "it is not among those chosen"
        elif tokens:
            used = {link.token for link in self._links.values()}
            for token in [tokens[only.index(name)]] if only else tokens:
                if token not in used:
                    return token
            why = "each body needs a --token of its own"
        elif len(self._links) < MOST_BODIES:
            return ""
        else:
            why = "too many"
        if name not in self._left_out and len(self._left_out) < MOST_BODIES:
            self._left_out.add(name)
            self._log.warning(f"not sending {name}: {why}")
        return None


async def try_tokens(destination: Destination, log: Log) -> None:
    """Waits for the gateway, so that a bad invitation is known before anyone steps on stage."""
    for token in destination.tokens or [""]:
        client = destination.client(token)
        notice = asyncio.create_task(_tell_of_wait(client, log))
        try:
            async with client:
                if client.welcome["role"] == "spectator":
                    raise MocapError("this invitation is a spectator's; ask for a performer's")
        finally:
            notice.cancel()


async def _tell_of_wait(client: Client, log: Log) -> None:
    await asyncio.sleep(2)
    log.warning(f"waiting for the gateway: {client.trouble}")
