"""Tokens, roles, headers and limits."""

import asyncio
import base64
import contextlib
import json
import stat
import time

import aiohttp
import jwt
import numpy as np
import pytest
import trustme
import yarl
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from harness.clients import next_frame, until
from harness.gateway import LiveGateway, dancers
from harness.seats import START, perform
from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_relay import clock, tokens
from mocap_relay.client import Client, Refusal
from mocap_relay.gateway import connection
from mocap_relay.gateway.door import Door
from mocap_relay.gateway.session import Session
from mocap_relay.gateway.world import World
from mocap_relay.settings import GatewaySettings

HELLO = {"type": "hello", "version": 1}


@pytest.fixture
def guarded(tmp_path):
    with LiveGateway(("mocap", "rehearsal"), secret_file=tmp_path / "show.secret") as live:
        yield live


@pytest.fixture
def local():
    with LiveGateway(max_connections=3, origins=("https://games.example:443",)) as live:
        yield live


async def refusal_of(url, *messages, path="/ws"):
    """The close code and the stated reason, after sending these."""
    async with aiohttp.ClientSession() as http, http.ws_connect(url + path) as ws:
        with contextlib.suppress(ConnectionError):
            for message in messages:
                text = message if isinstance(message, str | bytes) else json.dumps(message)
                await (ws.send_bytes if isinstance(text, bytes) else ws.send_str)(text)
        texts = [m.json() async for m in ws if m.type is aiohttp.WSMsgType.TEXT]
    errors = [text for text in texts if text["type"] == "error"]
    return (errors[0]["code"], errors[0]["message"]) if errors else (ws.close_code, "")


@pytest.mark.parametrize(
    "wider",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"public_url": "https://a.example"}],
)
def test_beyond_loopback_needs_tokens(wider):
    with pytest.raises(MocapError, match="secret_file"):
        GatewaySettings(**wider)


@pytest.mark.parametrize("origin", ["example.org", "*", "null", "https://", "http://["])
def test_an_origin_must_be_a_whole_address(origin):
    with pytest.raises(MocapError, match="is not an address"):
        GatewaySettings(origins=(origin,))


def test_a_secret_is_private_kept_and_not_short(tmp_path):
    file = tmp_path / "show.secret"
    with pytest.raises(MocapError, match="mocap token makes it"):
        tokens.read_secret(file)
    assert tokens.read_secret(file, create=True) == tokens.read_secret(file, create=True)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.write_text("password")
    with pytest.raises(MocapError, match="shorter"):
        tokens.read_secret(file)


def test_a_secret_may_be_saved_by_notepad_but_not_be_a_key(tmp_path):
    file = tmp_path / "show.secret"
    file.write_text("\ufeff" + "s" * 32 + "\r\n", "utf-8")
    assert tokens.read_secret(file) == b"s" * 32
    trustme.CA().private_key_pem.write_to_path(file)
    with pytest.raises(MocapError, match="holds a key"):
        tokens.read_secret(file)


@pytest.mark.parametrize("subject", ["", "my show", "show.*", "show."])
def test_a_subject_must_be_one_that_nats_takes(subject):
    with pytest.raises(MocapError, match="nats_subject"):
        GatewaySettings(nats_subject=subject)


async def test_an_invite_link_sets_the_role_name_and_world(guarded):
    link = f"{guarded.url}/#token={guarded.token('performer', 'Zoë', 'rehearsal')}"
    async with Client(link, name="someone else") as client:
        assert [client.welcome[key] for key in ("role", "name", "world")] == [
            "performer",
            "Zoë",
            "rehearsal",
        ]


async def test_bad_tokens_are_refused_with_the_reason(guarded):
    claims = {"role": "operator", "name": "", "world": "", "exp": time.time() + 99}
    secret = tokens.read_secret(guarded.settings.secret_file)
    cases = [
        ("", 4401, "needs an invitation"),
        ("\ud800junk", 4401, "damaged"),
        (jwt.encode(claims, "another show's secret, just as long", "HS256"), 4401, "another show"),
        (jwt.encode(claims, None, "none"), 4401, "damaged"),
        (jwt.encode({**claims, "v": 2}, secret, "HS256"), 4401, "another version"),
        (base64.b64encode(b"[" * 30_000).decode() + ".e30.e30", 4401, "damaged"),
        (guarded.token(seconds=-5), 4401, "expired"),
        (guarded.token(world="rehearsal"), 4403, "is for the world 'rehearsal'"),
    ]
    for token, code, reason in cases:
        refusal = await refusal_of(guarded.url, {**HELLO, "token": token, "world": "mocap"})
        assert refusal[0] == code
        assert reason in refusal[1]
    assert (await refusal_of(guarded.url, path="/json"))[0] == 4401


async def test_a_connection_ends_when_its_token_does(guarded):
    guarded.dance()
    async with Client(guarded.url, token=guarded.token(seconds=1.5)) as client:
        with pytest.raises(Refusal, match="expired"):
            await next_frame(client, lambda _: False)


async def test_a_performer_sends_only_their_own_body_and_stamps_are_clamped(guarded):
    pose = dancers(1.0)[0]
    async with Client(guarded.url, token=guarded.token("performer", "Zoë"), name="Ada") as client:
        await client.send_trackers(pose.only(rig.THREE_POINTS), height=1.5, at=clock.now() + 3600)
        await client.send_skeleton(pose, at=5.0)
        await until(lambda: len(guarded.own_bodies) == 2)
    (world, name, trackers), (_, _, skeleton) = guarded.own_bodies
    assert (world, name, trackers.whole, trackers.height) == ("mocap", "Zoë", False, 1.5)
    assert np.count_nonzero(trackers.pose.confidences) == 3
    assert_allclose(skeleton.pose.positions, pose.positions, atol=1e-6)
    assert trackers.time <= clock.now()
    assert skeleton.time >= trackers.time - 1


async def test_a_spectator_may_not_send_a_body(guarded):
    async with Client(guarded.url, token=guarded.token()) as client:
        await client.send_skeleton(dancers(1.0)[0])
        with pytest.raises(Refusal, match="a spectator may not"):
            await next_frame(client)
    assert guarded.own_bodies == []


async def test_a_performer_who_joins_again_replaces_their_old_connection(guarded):
    token = guarded.token("performer", "Zoë")
    async with Client(guarded.url, token=token) as old, Client(guarded.url, token=token) as new:
        for count, client in enumerate((old, new), start=1):
            await client.send_skeleton(dancers(1.0)[0])
            await until(lambda count=count: len(guarded.own_bodies) == count)
        with pytest.raises(Refusal, match="joined from elsewhere"):
            await next_frame(old)
        assert new.connected


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"Host": "localhost:3000", "Origin": "http://localhost:3000"}, True),
        ({"Host": "[::1]:3000"}, True),
        ({"Origin": "https://games.example"}, True),
        ({"Origin": "https://other.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
        ({"Origin": "http://["}, False),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, False),
        ({"Host": "127.0.0.1.example"}, False),
    ],
)
async def test_other_sites_pages_cannot_drive_a_gateway_on_loopback(local, headers, allowed):
    expectation = pytest.raises(aiohttp.WSServerHandshakeError, match="403")
    with contextlib.nullcontext() if allowed else expectation:
        async with (
            aiohttp.ClientSession() as http,
            http.ws_connect(f"{local.url}/ws", headers=headers) as ws,
        ):
            await ws.send_json(HELLO)
            assert (await ws.receive_json())["type"] == "welcome"


@pytest.mark.parametrize(
    ("messages", "code", "reason"),
    [
        (["{"], 4400, "not JSON"),
        (["[" * 60_000], 4400, "not JSON"),
        ([b"\x05"], 4400, "must be a hello"),
        ([{**HELLO, "version": 2}], 4400, "version 1"),
        ([{**HELLO, "name": "x" * 65}], 4400, "at most 64 characters"),
        ([{**HELLO, "name": "a\0b"}], 4400, "control characters"),
        ([{**HELLO, "name": "a\x9bb"}], 4400, "control characters"),
        ([HELLO, '{"type": "call", "request": ' + "[" * 16 + "]" * 16 + "}"], 4400, "16 deep"),
        ([{**HELLO, "seen": {"a": "b"}}], 4400, "'seen'"),
        ([HELLO, {"type": "interest", "joints": ["haed"]}], 4400, "did you mean 'head'"),
        ([HELLO, {"type": "interest", "rate": 0}], 4400, "'rate' must be from"),
        ([HELLO, b"\x04" + bytes(13)], 4400, "needs all 22 joints"),
        ([HELLO, "x" * 65_537], 1009, "at most 65536 bytes"),
        ([HELLO, *[{"type": "ping"}] * 400], 4429, "too many messages"),
    ],
)
async def test_what_breaks_a_rule_is_refused_with_the_reason(local, messages, code, reason):
    refusal = await refusal_of(local.url, *messages)
    assert refusal[0] == code
    assert reason in refusal[1]


async def test_a_silent_newcomer_is_sent_away(local, monkeypatch):
    monkeypatch.setattr(connection, "HELLO_WITHIN_S", 0.1)
    assert (await refusal_of(local.url))[0] == 4408


async def test_a_full_gateway_says_so_and_takes_the_next_when_one_leaves(local):
    clients = [await Client(local.url).__aenter__() for _ in range(3)]
    assert await refusal_of(local.url) == (4429, "the gateway is full: it takes 3 connections")
    waiting = asyncio.create_task(Client(local.url).__aenter__())
    await clients.pop().__aexit__()
    clients.append(await waiting)
    assert all(client.connected for client in clients)
    for client in clients:
        await client.__aexit__()


async def test_only_the_page_is_served(local):
    async with aiohttp.ClientSession() as http:
        for path, status in [("/", 200), ("/..%2Fsettings.py", 404), ("/ws", 400)]:
            async with http.get(local.url + path) as response:
                assert response.status == status


async def test_only_the_viewer_may_be_framed_by_another_site(local):
    async with aiohttp.ClientSession() as http:
        for path in ("/", "/control", "/control.html", "/%63ontrol.html"):
            async with http.get(yarl.URL(local.url + path, encoded=True)) as response:
                assert response.status == 200
                assert ("X-Frame-Options" in response.headers) == (path != "/")


KEYS = st.sampled_from(
    [
        "rate",
        "performers",
        "joints",
        "view",
        "budget",
        "tolerance",
        "position",
        "direction",
        "id",
        "seen",
        "interest",
        "name",
        "world",
        "token",
    ]
)
NUMBERS = st.floats() | st.integers() | st.just(10**400)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | NUMBERS
    | st.text()
    | st.just("\ud800")
    | st.lists(NUMBERS, min_size=3, max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
FIELDS = st.dictionaries(KEYS, VALUES, max_size=2)
TEXTS = st.builds(
    lambda kind, fields: json.dumps({**fields, "type": kind}),
    st.sampled_from(["interest", "ping", "new"]),
    FIELDS,
)
BINARIES = st.builds(
    bytes.__add__, st.sampled_from([b"", b"\3", b"\4", b"\5"]), st.binary(max_size=60)
)


@settings(max_examples=400)
@given(st.just({}) | FIELDS, st.lists(TEXTS | BINARIES, max_size=4))
def test_no_message_does_more_than_get_its_sender_refused(hello, messages):
    world, sent = World("w"), []
    now = perform(world, [], 2 / 60)
    with contextlib.suppress(Refusal):
        door = Door(GatewaySettings(), [world], None)
        session = Session.from_hello(door, json.dumps({**hello, **HELLO}), sent.append, now)
        with contextlib.closing(session):
            for message in messages:
                (session.on_text if isinstance(message, str) else session.on_binary)(message, now)
                now = perform(world, [], 1 / 60, start=now)
    count = len(sent)
    assert perform(world, [], 2 / 60, start=now) > START
    assert len(sent) == count  # Nothing of the session is left behind
