"""What the relay and its edges say to each other, and their connection to NATS.

The relay sends the spectators' own protocol down one subject for each world, as if the edges were
together one spectator. NATS delivers at most once, so each message is numbered: an edge that
misses one asks for a snapshot, which includes the events that it lacks. Voices and pictures have
a connection of their own, and are not numbered.
"""

import asyncio
import contextlib
import enum
import logging
import struct
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

import nats.errors
from nats.aio.client import Client
from nats.aio.msg import Msg

from mocap_core.errors import MocapError
from mocap_relay import clock
from mocap_relay.protocol import Malformed
from mocap_relay.settings import GatewaySettings

VERSION = 3
RETRY_S = 0.25
CHORES_EVERY_S = 0.5
MAX_QUEUED = 20_000
_ENVELOPE = struct.Struct("<BBQQQ")

_log = logging.getLogger(__name__)


class Part(enum.IntEnum):
    LIVE = 0
    HEARTBEAT = 1
    """Shows up the loss of a last message, which nothing else would follow."""
    SNAPSHOT_BEGINS = 2
    SNAPSHOT = 3


class Envelope(NamedTuple):
    part: int
    epoch: int
    sequence: int
    edge: int = 0
    """Which edge a snapshot is for."""
    payload: bytes = b""

    def to_bytes(self) -> bytes:
        return _ENVELOPE.pack(VERSION, *self[:4]) + self.payload

    @classmethod
    def from_bytes(cls, data: bytes) -> "Envelope":
        if len(data) < _ENVELOPE.size or data[0] != VERSION:
            raise Malformed(f"a message on NATS is not of link version {VERSION}")
        _, part, epoch, sequence, edge = _ENVELOPE.unpack_from(data)
        return cls(part, epoch, sequence, edge, data[_ENVELOPE.size :])


class Subjects(NamedTuple):
    down: str
    resync: str
    up: str
    office: str
    motion: str
    """The audience's trackers and props' moves, on their way up."""
    media_up: str
    media_down: str

    @classmethod
    def of(cls, settings: GatewaySettings, world: str) -> "Subjects":
        return cls(*(f"{settings.nats_subject}.{world}.{name}" for name in cls._fields))


def labelled(label: str, message: bytes) -> bytes:
    """A client's message on its way up, with its name or id, which hold no control characters."""
    return label.encode() + b"\0" + message


def unlabelled(data: bytes) -> tuple[str, bytes]:
    label, _, message = data.partition(b"\0")
    return label.decode(errors="replace"), message


Handler = Callable[[bytes, float], None]
Handlers = Mapping[str, Handler]
Chores = Sequence[Callable[[float], None]]


class _Client(Client):
    async def _process_op_err(self, e: Exception) -> None:
        """nats-py would flush to the dead socket, which on uvloop raises and strands its tasks."""
        self._pending, self._pending_data_size = [], 0
        await super()._process_op_err(e)


class Link:
    """A NATS client that keeps trying. What is published while it is cut off is dropped."""

    def __init__(self, url: str, *, quiet: bool = False) -> None:
        self._log = _log.debug if quiet else _log.info
        self._warn = _log.debug if quiet else _log.warning
        try:
            parts = urlsplit(url if "//" in url else f"nats://{url}")
            # Without any password, for logs.
            self._address = f"{parts.hostname}:{parts.port or 4222}"
            if parts.scheme not in ("nats", "tls") or not parts.hostname:
                raise ValueError
        except ValueError:
            raise MocapError("nats must be a URL such as nats://127.0.0.1:4222") from None
        self._url = parts.geturl()
        self._client = _Client()
        self._outbox: asyncio.Queue[tuple[str, bytes]] = asyncio.Queue(MAX_QUEUED)
        self.trouble = ""
        self._stopping = False

    def publish(self, subject: str, data: bytes) -> None:
        if len(data) > self._client.max_payload:
            _log.warning("dropped %d bytes for %s: raise NATS's max_payload", len(data), subject)
        elif self._client.is_connected and not self._outbox.full():
            self._outbox.put_nowait((subject, data))

    @contextlib.asynccontextmanager
    async def running(self, handlers: Handlers, chores: Chores) -> AsyncIterator[None]:
        """Calls a subject's handler with each message, and the chores twice a second."""
        tasks = [asyncio.create_task(work) for work in (self._run(handlers), _repeat(chores))]
        try:
            yield
        finally:
            self._stopping = True  # Both nats-py and `wait_for` can swallow a cancellation.
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, handlers: Handlers) -> None:
        # A fresh client each time: nats-py's own reconnection would replay stale poses.
        while not self._stopping:
            self._client = _Client()
            try:
                await self._serve(self._client, handlers)
            except (nats.errors.Error, OSError, asyncio.TimeoutError) as error:
                await self._on_error(error)
            finally:
                with contextlib.suppress(Exception):
                    await asyncio.wait_for(self._client.close(), RETRY_S)
            await asyncio.sleep(RETRY_S)

    async def _serve(self, client: Client, handlers: Handlers) -> None:
        await client.connect(
            self._url,
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            ping_interval=1,
            max_outstanding_pings=4,
            pending_size=8_000_000,
            flush_timeout=1,
            error_cb=self._on_error,
        )
        for subject, handle in handlers.items():
            await client.subscribe(subject, cb=_callback(handle), pending_bytes_limit=16_000_000)
        self._outbox = asyncio.Queue(MAX_QUEUED)
        self.trouble = ""
        self._log("connected to NATS at %s", self._address)
        while client.is_connected:
            if self._stopping:
                return
            with contextlib.suppress(asyncio.TimeoutError):
                await client.publish(*await asyncio.wait_for(self._outbox.get(), RETRY_S))
            while not self._outbox.empty():
                await client.publish(*self._outbox.get_nowait())
        raise ConnectionError("the connection was lost")

    async def _on_error(self, error: Exception) -> None:
        if not self.trouble:
            self.trouble = str(error) or type(error).__name__
            self._warn("NATS at %s: %s; trying again", self._address, self.trouble)


async def _repeat(chores: Chores) -> None:
    while True:
        await asyncio.sleep(CHORES_EVERY_S)
        for chore in chores:
            chore(clock.now())


def _callback(handle: Handler) -> Callable[[Msg], Awaitable[None]]:
    async def call(message: Msg) -> None:
        try:
            handle(message.data, clock.now())
        except MocapError as error:
            _log.warning("ignored a message on %s: %s", message.subject, error)

    return call
