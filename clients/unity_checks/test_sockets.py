"""Both transports, against a server that does what the gateway seldom does."""

import asyncio
import json
import re
import socket
import threading
from pathlib import Path

import pytest
from aiohttp import web

from harness.processes import wait_for

CORE = Path(__file__).resolve().parents[1] / "unity" / "Runtime" / "Core"
LARGE = "é" * 300_000
CLOSES = web.AppKey("closes", list)


async def blank_page(_):
    return web.Response(text="Unity would be here")


def site(server):
    return server[0].replace("ws:", "http:").removesuffix("ws")


async def serve(request):
    """Greets a hello with a large fact, and then echoes or ends as the hello's name says."""
    peer = web.WebSocketResponse()
    await peer.prepare(request)
    name = (await peer.receive_json())["name"]
    await peer.send_json({"type": "welcome", "version": 1, "name": name, "time": 1})
    await peer.send_str(json.dumps({"type": "fact", "value": LARGE}, ensure_ascii=False))
    if name == "close":
        await peer.close(code=1009, message=b"trop grand")
    async for message in peer:
        if name == "vanish":
            request.transport.abort()
        elif name == "flood":
            for _ in range(10):
                await peer.send_bytes(bytes(1_000_000))
        elif message.type == web.WSMsgType.BINARY:
            await peer.send_bytes(message.data)
    request.app[CLOSES].append(peer.close_code)
    return peer


@pytest.fixture
def server():
    """Its address, and the code with which each connection closed."""
    app = web.Application()
    app[CLOSES] = []
    app.router.add_get("/ws", serve)
    app.router.add_get("/", blank_page)
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def call(coroutine):
        asyncio.run_coroutine_threadsafe(coroutine, loop).result(30)

    runner = web.AppRunner(app, shutdown_timeout=0.1)
    call(runner.setup())
    call(web.TCPSite(runner, "127.0.0.1", 0).start())
    yield f"ws://127.0.0.1:{runner.addresses[0][1]}/ws", app[CLOSES]
    call(runner.cleanup())
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def nobody():
    """An address that is ours, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"ws://127.0.0.1:{held.getsockname()[1]}/ws"


def test_a_large_message_arrives_whole_and_before_a_bare_close(join, server):
    player = join(server[0], name="close")
    player.wait("stopped")
    assert [fact["value"] for fact in player.lines("fact")] == [LARGE]
    [ended] = player.lines("disconnected")
    assert (ended["code"], ended["reason"], ended["final"]) == (1009, "trop grand", True)


def test_a_connection_that_vanishes_is_made_again(join, server):
    player = join(server[0], name="vanish")
    player.wait("connected", 2)
    assert player.lines("disconnected")[0]["code"] == 1006


def test_an_absent_gateway_is_named_and_tried_again(join, nobody):
    first, *_ = join(nobody).wait("disconnected", 2, final=False)
    assert nobody.split("/")[2] in first["reason"]


def test_the_jslib_has_every_function_that_csharp_imports(jslib, server):
    source = (CORE / "Transport" / "BrowserTransport.cs").read_text()
    imported = re.findall(r"static extern \w+ (\w+)\((.*)\);", source)
    _, functions = jslib(site(server))
    assert functions == {name: arguments.count(",") + 1 for name, arguments in imported}


def test_the_jslib_carries_text_and_bytes_both_ways_and_closes_politely(jslib, server):
    address, closes = server
    page, _ = jslib(site(server))
    welcome, fact, echo, afterwards = page.evaluate(
        """async (address) => {
            const link = new Transport(address);
            link.send(JSON.stringify({name: "Zoë 🏀"}));
            link.send([5, 0, 255]);
            const welcome = await link.receive();
            const fact = await link.receive();
            await until(() => MocapSocketNextLength(link.handle) >= 0);
            await pause(200);
            const echo = await link.receive();
            const backlog = MocapSocketBacklog(link.handle);
            MocapSocketClose(link.handle);
            link.send([1]);
            return [welcome, fact, echo, [backlog, MocapSocketNextLength(link.handle)]];
        }""",
        address,
    )
    assert json.loads(welcome["data"])["name"] == "Zoë 🏀"
    assert json.loads(fact["data"])["value"] == LARGE
    assert (echo["kind"], echo["data"]) == ("binary", [5, 0, 255])
    assert 0.19 < echo["waited"] < 60
    assert afterwards == [0, -1]
    assert wait_for(lambda: closes) == [1000]


def test_the_jslib_reports_each_way_of_ending(jslib, server, nobody):
    page, _ = jslib(site(server))

    def ending(address, name=""):
        last = page.evaluate(
            """async ([address, name]) => {
                const link = new Transport(address);
                link.send(JSON.stringify({name}));
                link.send([0]);
                // Nothing is read meanwhile, as in a hidden tab.
                await until(() => MocapSocketCloseCode(link.handle));
                for (;;) {
                    const message = await link.receive();
                    if (message.kind === "closed") return message;
                }
            }""",
            [address, name],
        )
        return f"{last['code']} {last['data']}"

    assert ending(server[0], "close") == "1009 trop grand"
    assert ending(server[0], "flood") == "1006 too much is unread"
    assert ending(nobody).startswith(f"1006 no connection to {nobody}")
    assert re.match("1006 .*fragment", ending(f"{nobody}#not-allowed"))
