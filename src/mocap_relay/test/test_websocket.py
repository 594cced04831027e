"""The gateway frames its own messages, so these check it against RFC 6455 on a bare socket."""

import asyncio
import contextlib
import json

import pytest

from harness.clients import TIMEOUT_S, until
from harness.gateway import LiveGateway
from mocap_relay.gateway import connection, server

TEXT, BINARY, CLOSE, PING, PONG = 1, 2, 8, 9, 10
HELLO = json.dumps({"type": "hello", "version": 1}).encode()
HANDSHAKE = (
    b"GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
)
needs_recent_aiohttp = pytest.mark.skipif(server.AIOHTTP_IS_OLD, reason="needs aiohttp 3.14.5")


class Bare:
    def __init__(self, reader, writer):
        self.reader, self.writer = reader, writer

    def send(self, opcode, payload=b"", declared=None):
        """Masked with zeros."""
        size = declared or len(payload)
        length = bytes([0x80 | size]) if size < 126 else b"\xff" + size.to_bytes(8, "big")
        self.writer.write(bytes([0x80 | opcode]) + length + bytes(4) + payload)

    async def next(self, wanted):
        while True:
            first, size = await asyncio.wait_for(self.reader.readexactly(2), TIMEOUT_S)
            if size > 125:
                size = int.from_bytes(await self.reader.readexactly(2 if size == 126 else 8), "big")
            payload = await self.reader.readexactly(size)
            if first == 0x80 | wanted:
                return payload

    async def close_code(self):
        return int.from_bytes((await self.next(CLOSE))[:2], "big")


@pytest.fixture
def live():
    with LiveGateway() as live:
        yield live


@pytest.fixture
async def bare(live):
    reader, writer = await asyncio.open_connection("127.0.0.1", live.settings.port)
    with contextlib.closing(writer):
        writer.write(HANDSHAKE)
        assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
        yield Bare(reader, writer)


async def test_pings_and_pongs_may_come_before_the_hello(bare):
    bare.send(PONG)
    bare.send(PING, b"anyone?")
    assert await bare.next(PONG) == b"anyone?"
    bare.send(TEXT, HELLO)
    assert json.loads(await bare.next(TEXT))["type"] == "welcome"


async def test_pings_are_no_way_to_flood_before_the_hello(bare):
    for _ in range(4000):
        bare.send(PING)
    assert await bare.close_code() == 4429


@needs_recent_aiohttp
async def test_a_message_is_refused_by_its_declared_size_before_any_of_it_comes(bare):
    bare.send(TEXT, HELLO)
    bare.send(BINARY, declared=2**40)
    assert await bare.close_code() == 1009


async def test_text_is_measured_in_bytes(bare):
    bare.send(TEXT, HELLO)
    bare.send(TEXT, json.dumps({"type": "new", "text": "踊" * 30_000}, ensure_ascii=False).encode())
    assert await bare.close_code() == 1009


@needs_recent_aiohttp
async def test_a_client_that_is_sent_away_is_given_time_to_answer(live, bare, monkeypatch):
    """A socket closed under a client that is still sending is reset, which can lose the reason."""
    monkeypatch.setattr(connection, "CLOSE_WITHIN_S", TIMEOUT_S)
    bare.send(TEXT, HELLO)
    id = json.loads(await bare.next(TEXT))["id"]
    office = live.gateway.offices["mocap"]
    await until(lambda: id in office.directory.members)
    live.call(asyncio.ensure_future, office.call("relay/remove", {"name": id}))
    assert await bare.close_code() == 4403
    bare.send(BINARY, b"\5" + bytes(6))
    with pytest.raises(asyncio.TimeoutError):
        await asyncio.wait_for(bare.reader.read(1), 0.2)
    bare.send(CLOSE, (4403).to_bytes(2, "big"))
    assert await asyncio.wait_for(bare.reader.read(), TIMEOUT_S) == b""


async def test_leaving_without_a_hello_is_not_a_refusal(live, bare):
    bare.send(CLOSE, (1000).to_bytes(2, "big"))
    assert await bare.close_code() == 1000
    await until(lambda: not live.gateway._connections)
    assert live.gateway.meter.traffic.refusals == 0
