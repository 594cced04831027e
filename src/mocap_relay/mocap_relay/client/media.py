"""A client's second connection, for voice and pictures."""

from __future__ import annotations

import asyncio
import contextlib
import random
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

import aiohttp

from mocap_core.errors import MocapError
from mocap_relay import named, protocol
from mocap_relay.client.connection import DEAD_AFTER_S, Client
from mocap_relay.named import Named
from mocap_relay.protocol import Kind, Malformed

RETRY_S = 0.5
MAX_WAITING = 1000


class Voice(NamedTuple):
    """One Opus packet. Times are seconds on the gateway's clock."""

    time: float
    speaker: str
    level: int
    """Decibels below full scale."""
    opus: bytes


class Picture(NamedTuple):
    time: float
    name: str
    jpeg: bytes


class Media:
    """It follows `client` over reconnections. Iterate over it for `Voice`s and `Picture`s."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._socket: aiohttp.ClientWebSocketResponse[Any] | None = None
        self._looking: dict[str, object] = {"type": "looking", "at": []}
        self._waiting: deque[Voice | Picture] = deque(maxlen=MAX_WAITING)
        self._changed = asyncio.Event()

    async def __aenter__(self) -> Media:
        self._task = asyncio.create_task(self._stay_connected())
        try:
            await asyncio.wait_for(self._changed.wait(), 2 * DEAD_AFTER_S)
        except BaseException as error:
            await self.__aexit__()
            if isinstance(error, asyncio.TimeoutError):
                raise MocapError("the gateway did not open a connection for voice") from None
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    def __aiter__(self) -> Media:
        return self

    async def __anext__(self) -> Voice | Picture:
        while not self._waiting:
            self._changed.clear()
            await self._changed.wait()
        return self._waiting.popleft()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def send_voice(self, opus: bytes, level: int, at: float | None = None) -> None:
        """20 ms of Opus, whose first sample was captured `at` the gateway's time or just now."""
        await self._send(named.voice(at or self._client.now(), "", level, opus).to_bytes())

    async def send_picture(self, jpeg: bytes) -> None:
        await self._send(Named(Kind.PICTURE, self._client.now(), "", jpeg).to_bytes())

    async def look_at(self, names: Iterable[str]) -> None:
        """Asks for the pictures of up to eight people."""
        self._looking = {"type": "looking", "at": list(names)}
        await self._send(self._looking)

    async def _send(self, message: bytes | dict[str, object]) -> None:
        with contextlib.suppress(ConnectionError):
            if self._socket and isinstance(message, bytes):
                await self._socket.send_bytes(message)
            elif self._socket:
                await self._socket.send_json(message)

    async def _stay_connected(self) -> None:
        url, tls = self._client.url.removesuffix("ws") + "media", self._client.tls
        troubles = (aiohttp.ClientError, OSError, asyncio.TimeoutError, Malformed)
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(DEAD_AFTER_S)) as http:
            while True:
                with contextlib.suppress(*troubles):
                    if self._client.connected:
                        async with http.ws_connect(url, ssl=tls) as socket:
                            await self._follow(socket)
                await asyncio.sleep(random.uniform(RETRY_S / 2, RETRY_S))

    async def _follow(self, socket: aiohttp.ClientWebSocketResponse[Any]) -> None:
        ticket = self._client.welcome.get("ticket")
        await socket.send_json({"type": "hello", "version": protocol.VERSION, "ticket": ticket})
        try:
            while True:
                message = await socket.receive(DEAD_AFTER_S)  # Each of its pings starts this anew
                if message.type is aiohttp.WSMsgType.BINARY:
                    self._on_binary(message.data)
                elif message.type is not aiohttp.WSMsgType.TEXT:
                    return
                elif protocol.from_json(message.data).get("type") == "welcome":
                    self._socket = socket
                    await self._send(self._looking)
                    self._changed.set()
        finally:
            self._socket = None

    def _on_binary(self, data: bytes) -> None:
        if data and data[0] in (Kind.VOICE, Kind.PICTURE):
            kind, time, name, content = Named.from_bytes(data)
            if kind == Kind.PICTURE:
                self._waiting.append(Picture(time, name, content))
            elif content:
                self._waiting.append(Voice(time, name, content[0], content[1:]))
            self._changed.set()
