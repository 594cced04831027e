"""One WebSocket."""

import asyncio
import contextlib
from collections.abc import Callable

from aiohttp import WSCloseCode, WSMsgType, web

from mocap_relay import clock
from mocap_relay.gateway import event_log, packets
from mocap_relay.gateway.media_session import MediaSession
from mocap_relay.gateway.message_limit import MessageLimit
from mocap_relay.gateway.meter import Traffic
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.session import Session
from mocap_relay.protocol import Code, Malformed, Refusal

MAX_MESSAGE_BYTES = 65_536
HARD_LIMIT_BYTES = 4 * MAX_MESSAGE_BYTES
"""Beyond this aiohttp cuts the connection before it has read the message, and gives no reason."""
MAX_QUEUED_BYTES = event_log.MAX_BYTES + 4_000_000
HELLO_WITHIN_S = 5.0
CLOSE_WITHIN_S = 0.5

AnySession = Session | MediaSession


class Connection:
    def __init__(self, transport: asyncio.Transport, traffic: Traffic) -> None:
        self.session: AnySession | None = None
        self.socket = web.WebSocketResponse(
            compress=False, autoping=False, max_msg_size=HARD_LIMIT_BYTES
        )
        self._transport, self._traffic = transport, traffic
        self._reading: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None

    @property
    def performer(self) -> tuple[str, str] | None:
        """The world and the name of the body that it drives, if it drives one."""
        if isinstance(self.session, Session) and self.session.performing:
            return self.session.world.name, self.session.grant.name
        return None

    def send(self, packet: Packet) -> None:
        # Straight to the transport: aiohttp would frame the same bytes again for each client.
        if not (self._closing or self.socket.closed or self._transport.is_closing()):
            self._transport.write(packet.framed)
            self._traffic.sent_bytes += len(packet.framed)

    async def hello(self) -> str:
        try:
            return await asyncio.wait_for(self._first_text(), HELLO_WITHIN_S)
        except asyncio.TimeoutError:
            raise Refusal(Code.TIMED_OUT, f"no hello came within {HELLO_WITHIN_S:.0f} s") from None

    async def serve(self, session: AnySession, on_performing: Callable[[], None]) -> None:
        """Hands messages to `session` until either end closes."""
        self.session, session.on_dismissal = session, self.refuse
        self._reading = asyncio.create_task(self._read(session, on_performing))
        try:
            await asyncio.wait([self._reading])
            if not self._reading.cancelled():
                self._reading.result()
        finally:
            self._reading.cancel()
            self.session = None
            session.close()

    def check(self, now: float) -> None:
        try:
            if self._queued() > MAX_QUEUED_BYTES:
                raise Refusal(Code.TIMED_OUT, "the client stopped reading")
            if self.session:
                self.session.check(now)
        except Refusal as refusal:
            self.refuse(refusal)

    def refuse(self, refusal: Refusal) -> None:
        self._traffic.refusals += not (self._closing or self.socket.closed)
        self.send(packets.text("error", code=refusal.code, message=str(refusal)))
        self.close(refusal.code, str(refusal))

    def close(self, code: int = WSCloseCode.GOING_AWAY, reason: str = "") -> asyncio.Task[None]:
        self._closing = self._closing or asyncio.create_task(self._close(code, reason))
        return self._closing

    async def _first_text(self) -> str:
        limit = MessageLimit()
        while (message := await self.socket.receive()).type in (WSMsgType.PING, WSMsgType.PONG):
            limit.count(clock.now())
            if message.type is WSMsgType.PING:
                self.send(packets.pong(message.data))
        if message.type is not WSMsgType.TEXT:
            raise Malformed("the first message must be a hello")
        self._count(message.data)
        return str(message.data)

    async def _read(self, session: AnySession, on_performing: Callable[[], None]) -> None:
        async for message in self.socket:
            if self._closing:
                break
            if message.type is WSMsgType.BINARY:
                self._count(message.data)
                was_performing = self.performer
                session.on_binary(message.data, clock.now())
                if self.performer and not was_performing:
                    on_performing()
            elif message.type is WSMsgType.TEXT:
                self._count(message.data)
                session.on_text(message.data, clock.now())
            elif message.type is WSMsgType.PONG:
                session.on_pong(message.data, clock.now())
            elif message.type is WSMsgType.PING:
                session.on_ping(clock.now())
                self.send(packets.pong(message.data))

    def _queued(self) -> int:
        try:
            return self._transport.get_write_buffer_size()
        except AttributeError:  # As asyncio's TLS transport raises once it is closed
            return 0

    async def _close(self, code: int, reason: str) -> None:
        short_reason = reason.encode(errors="replace")[:120].decode(errors="ignore").encode()
        if self._reading:
            # While a task reads, aiohttp would drop the socket without awaiting the client's
            # answer, and the reset that follows can take our reason with it.
            self._reading.cancel()
            await asyncio.wait([self._reading])
        if self.socket.prepared:
            with contextlib.suppress(asyncio.TimeoutError, ConnectionError):
                closing = self.socket.close(code=code, message=short_reason)
                await asyncio.wait_for(closing, CLOSE_WITHIN_S)
        if self._queued():
            self._transport.abort()  # A polite close would wait for ever for it to read.

    def _count(self, data: str | bytes) -> None:
        size = len(data.encode() if isinstance(data, str) else data)
        self._traffic.received_bytes += size
        if size > MAX_MESSAGE_BYTES:
            raise Refusal(Code.TOO_LARGE, f"a message may have at most {MAX_MESSAGE_BYTES} bytes")
