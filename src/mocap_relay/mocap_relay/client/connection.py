"""A connection to a gateway that looks after itself."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import itertools
import random
import secrets
import ssl
import time
from collections import deque
from typing import Any
from urllib.parse import parse_qs, urljoin, urlsplit

import aiohttp

from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_relay import protocol, upstream
from mocap_relay.client.calls import Calls
from mocap_relay.client.clock_sync import ClockSync
from mocap_relay.client.mirror import Event, Frame, Mirror
from mocap_relay.interest import Interest
from mocap_relay.named import Named
from mocap_relay.protocol import FINAL_CODES, Code, Kind, Malformed, Refusal, field

ACKNOWLEDGE_EVERY_S = 0.1
PING_EVERY_S = 2.0
QUICK_PINGS = 4
DEAD_AFTER_S = 6.0
RETRY_FROM_S, RETRY_UP_TO_S = 0.1, 3.0
RETRY_GROWTH = 1.25
"""So a gateway that is back is found within a quarter of the time that it was away."""
KEEP_FRAMES_S = 0.4
MAX_WAITING_EVENTS = 100_000


class Client:
    """Follows a world, reconnecting by itself. Iterate over it for `Frame`s and `Event`s.

    `url` is the page's; an invite link brings its own world and token. Entering waits up to
    `patience` seconds for a gateway that is not up yet. A consumer that falls behind loses old
    frames, but no events. With `smooth`, `sample` gives interpolated poses at any rate.
    `monitor` asks for the `status`, the `audience` fact and "visit" events, as the role allows.
    """

    def __init__(
        self,
        url: str,
        *,
        token: str = "",
        world: str = "",
        name: str = "",
        interest: Interest | None = None,
        smooth: bool = False,
        monitor: bool = False,
        patience: float | None = 10.0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self.url, link = read_link(url)
        """The WebSocket's."""
        self._hello: dict[str, Any] = {
            "type": "hello",
            "version": protocol.VERSION,
            "token": token or link.get("token", ""),
            "world": world or link.get("world", ""),
            "name": name,
            "client": secrets.token_urlsafe(12),
        }
        self.welcome: dict[str, Any] = {}
        """The gateway's latest welcome, with our `world`, `id`, and present `role` and `name`."""
        self.status: dict[str, Any] = {}
        """An operator's latest status, with `monitor`."""
        self._monitor = monitor
        self._calls = Calls()
        self.clock = ClockSync()
        self.bytes_received = 0
        self._interest = interest or Interest()
        self._smooth, self._patience = smooth, patience
        # Before 3.9.2, which Ubuntu 24.04 lacks, aiohttp checks no certificate if given True.
        self.tls = tls or (_system_trust() if self.url.startswith("wss") else True)
        self._mirror = Mirror(smooth=smooth)
        self._socket: aiohttp.ClientWebSocketResponse[Any] | None = None
        self._frames: deque[Frame] = deque()
        self._events: deque[Event] = deque(maxlen=MAX_WAITING_EVENTS)
        self._changed = asyncio.Event()
        self._pings: dict[int, float] = {}
        self._to_acknowledge = 0
        self.trouble = "no answer"
        """Why the last attempt to connect failed."""

    async def __aenter__(self) -> Client:
        self._task = asyncio.create_task(self._stay_connected())
        self._task.add_done_callback(lambda _: self._changed.set())
        try:
            await asyncio.wait_for(self._until_ready(), self._patience)
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, asyncio.TimeoutError):
                raise MocapError(f"no gateway at {self.url}: {self.trouble}") from None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    def __aiter__(self) -> Client:
        return self

    async def __anext__(self) -> Frame | Event:
        while not (self._events or self._frames):
            await self._wait()
        return self._events.popleft() if self._events else self._frames.popleft()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    @property
    def facts(self) -> dict[str, Any]:
        """Standing facts by key, such as "score/basketball"."""
        return self._mirror.facts

    def now(self) -> float:
        """The gateway's time. Subtract a capture time from it to get the latency."""
        # On Windows, `monotonic` moves in steps of 16 ms.
        return time.perf_counter() + self.clock.offset

    def sample(self) -> Frame:
        if not self._smooth:
            raise MocapError("sample() needs a Client made with smooth=True")
        return self._mirror.sample(self.now())

    def set_interest(self, interest: Interest) -> None:
        """Takes effect within 0.2 s, which is as often as the gateway likes to be told."""
        self._interest = interest

    async def send_trackers(
        self, pose: Poses, height: float = 0.0, at: float | None = None
    ) -> None:
        """Sends up the joints that are not lost, captured `at` the gateway's time or just now."""
        await self._send(upstream.encode(upstream.OwnBody(False, at or self.now(), pose, height)))

    async def send_skeleton(self, pose: Poses, at: float | None = None) -> None:
        await self._send(upstream.encode(upstream.OwnBody(True, at or self.now(), pose)))

    async def call(self, service: str, /, **request: Any) -> dict[str, Any]:
        """Calls a ROS service of the world, as an operator. A failure raises `MocapError`."""
        if not self._socket:
            raise MocapError(f"cannot call {service}: the gateway is not connected")
        result = await self._calls.make(self._send, service, request)
        if "link" in result:
            result["link"] = urljoin("http" + self.url.removeprefix("ws"), result["link"])
        return result

    async def _send(self, message: bytes | dict[str, Any]) -> None:
        """Drops the message while there is no connection: all that we send is replaceable."""
        if self._task.done():
            self._task.result()
        if self._socket:
            with contextlib.suppress(ConnectionError):
                send = (
                    self._socket.send_json if isinstance(message, dict) else self._socket.send_bytes
                )
                await send(message)  # type: ignore[arg-type]

    def _is_ready(self) -> bool:
        return bool(self.welcome)

    async def _until_ready(self) -> None:
        while not self._is_ready():
            await self._wait()

    async def _wait(self) -> None:
        if self._task.cancelled():
            raise StopAsyncIteration
        if self._task.done():
            self._task.result()
        self._changed.clear()
        await self._changed.wait()

    async def _stay_connected(self) -> None:
        delay = RETRY_FROM_S
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(DEAD_AFTER_S)) as http:
            while True:
                began = time.perf_counter()
                try:
                    async with http.ws_connect(self.url, ssl=self.tls) as socket:
                        await self._follow(socket)
                except aiohttp.ClientSSLError as error:
                    raise MocapError(f"no secure connection to {self.url}: {error}") from None
                except (aiohttp.ClientError, OSError, asyncio.TimeoutError, Malformed) as error:
                    self.trouble = getattr(error, "strerror", None) or str(error) or "no answer"
                except Refusal as refusal:
                    if refusal.code in FINAL_CODES:
                        raise
                    self.trouble = str(refusal)
                was_steady = time.perf_counter() - began > DEAD_AFTER_S / 2
                delay = RETRY_FROM_S if was_steady else min(RETRY_GROWTH * delay, RETRY_UP_TO_S)
                await asyncio.sleep(random.uniform(delay / 2, delay))

    async def _follow(self, socket: aiohttp.ClientWebSocketResponse[Any]) -> None:
        interest = self._interest
        await socket.send_json(
            {**self._hello, "seen": self._mirror.seen, "interest": interest.to_message()}
        )
        if self._monitor:
            await socket.send_json({"type": "monitor", "on": True})
        self._to_acknowledge = 0
        chores = asyncio.create_task(self._do_chores(interest))
        try:
            while True:
                message = await socket.receive(DEAD_AFTER_S)
                if message.type is aiohttp.WSMsgType.BINARY:
                    self._on_binary(message.data)
                elif message.type is aiohttp.WSMsgType.TEXT:
                    self._on_text(socket, protocol.from_json(message.data))
                elif socket.close_code == Code.TOO_LARGE:
                    raise Refusal(Code.TOO_LARGE, "the gateway refused a message as too large")
                else:
                    return
                self.bytes_received += len(message.data)
                self._changed.set()
        finally:
            self._socket = None
            chores.cancel()
            self._calls.abandon()

    def _on_binary(self, message: bytes) -> None:
        if message and message[0] in (Kind.STATE, Kind.MASKED_STATE):
            frames = self._frames
            frames.extend(self._mirror.on_state(message, self.now()))
            while frames and frames[0].time < frames[-1].time - KEEP_FRAMES_S:
                frames.popleft()
            self._to_acknowledge = protocol.time_of(message)
        elif message and message[0] in (Kind.HANDS, Kind.FACE):
            self._mirror.on_detail(Named.from_bytes(message))

    def _on_text(
        self, socket: aiohttp.ClientWebSocketResponse[Any], message: dict[str, Any]
    ) -> None:
        kind, gateway_time = message.get("type"), field(message, "time", (int, float), 0.0)
        if kind == "error":
            raise Refusal(field(message, "code", int, 0), field(message, "message", str, "refused"))
        if kind == "welcome":
            self._mirror.begin(protocol.read_seen(message) or {})
            self._frames.clear()
            self.clock = ClockSync(gateway_time - time.perf_counter())
            self.welcome, self._socket = message, socket
        elif kind == "role":
            self.welcome |= {key: message.get(key) for key in ("role", "name")}
        elif kind == "result":
            self._calls.on_result(message)
        elif kind == "status":
            self.status = message
        elif kind == "pong":
            if sent := self._pings.pop(field(message, "id", int, -1), None):
                self.clock.add(sent, gateway_time, time.perf_counter())
        elif event := self._mirror.on_text(message, self.now()):
            self._events.append(event)

    async def _do_chores(self, told: Interest) -> None:
        """Acknowledges, pings, and passes on a change of interest."""
        self._pings.clear()
        pinged, count = 0.0, 0
        for turn in itertools.count():
            await asyncio.sleep(ACKNOWLEDGE_EVERY_S)
            if self._socket and told != self._interest and turn % 2:
                told = self._interest
                await self._send(told.to_message())
            if ticks := self._to_acknowledge:
                self._to_acknowledge = 0
                await self._send(protocol.acknowledgement(ticks))
            if self._socket and (
                count < QUICK_PINGS or time.perf_counter() > pinged + PING_EVERY_S
            ):
                pinged, count = time.perf_counter(), count + 1
                self._pings[count] = pinged
                await self._send({"type": "ping", "id": count})


@functools.cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


def read_link(link: str) -> tuple[str, dict[str, str]]:
    """The WebSocket's URL beside a page's, and the world and token that the link carries."""
    try:
        parts = urlsplit(link if "//" in link else f"http://{link}")
        scheme = {"http": "ws", "https": "wss", "ws": "ws", "wss": "wss"}[parts.scheme]
        if not parts.hostname or parts.port == 0:
            raise ValueError
    except (KeyError, ValueError):
        raise MocapError(
            f"{link!r} is not a page's address, such as http://127.0.0.1:3000"
        ) from None
    folder = (
        parts.path.removesuffix("/ws")
        .removesuffix("/index.html")
        .removesuffix("/control")
        .rstrip("/")
    )
    carried = parse_qs(f"{parts.query}&{parts.fragment}")
    return f"{scheme}://{parts.netloc}{folder}/ws", {key: v[0] for key, v in carried.items()}
