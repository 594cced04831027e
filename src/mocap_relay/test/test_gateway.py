"""The gateway and the Python client, over real sockets."""

import asyncio
import json
import socket
import ssl
import time

import aiohttp
import numpy as np
import pytest
import trustme
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.clients import next_events, next_frame, until
from harness.gateway import LiveGateway, body_frame, dancers, event
from harness.needs import free_port
from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_relay import clock
from mocap_relay.client import Client, Interest
from mocap_relay.gateway import connection, session


@pytest.fixture
def gateway():
    with LiveGateway(worlds=("mocap", "rehearsal")) as live:
        yield live


async def test_a_client_gets_poses_objects_facts_and_the_time(gateway):
    gateway.set_fact("score/basketball", {"points": [2]})
    gateway.dance(2, names=["Zoë", "<b>"], ball=True)
    async with Client(gateway.url) as client:
        frame = await next_frame(client, lambda frame: frame.objects and frame.names)
        assert frame.names == ("Zoë", "<b>")
        assert_allclose(frame.poses.positions, dancers(frame.times[0], 2).positions, atol=0.01)
        assert client.facts["score/basketball"] == {"points": [2]}
        await until(lambda: len(client.clock) >= 3)
        assert abs(client.now() - clock.now()) <= client.clock.round_trip + 0.05


async def test_a_smooth_client_draws_between_frames(gateway):
    gateway.dance(rate=20)
    async with Client(gateway.url, smooth=True) as client:
        errors = []
        while len(errors) < 100:
            await asyncio.sleep(0.013)
            frame = client.sample()
            if frame.names:
                errors.append(
                    np.abs(frame.poses.positions - dancers(frame.times[0]).positions).max()
                )
    assert np.median(errors) < 0.01


async def test_a_change_of_interest_reaches_the_gateway(gateway):
    gateway.dance()
    async with Client(gateway.url) as client:
        client.set_interest(Interest(joints=frozenset(["head"])))
        frame = await next_frame(client, lambda frame: not frame.poses.confidence("left_foot")[0])
        assert frame.poses.confidence("head")[0] == rig.MEASURED


async def test_worlds_are_isolated_and_an_unknown_one_is_refused(gateway):
    gateway.dance(names=["on stage"])
    gateway.dance(names=["rehearsing"], world="rehearsal")
    async with Client(gateway.url) as main, Client(f"{gateway.url}/?world=rehearsal") as other:
        assert (await next_frame(other)).names == ("rehearsing",)
        assert (await next_frame(main)).names == ("on stage",)
        for name, kind in (("rehearsal", "private"), ("mocap", "public")):
            gateway.call(gateway.gateway.worlds[name].add_event, event(1, kind), clock.now())
        assert [(await next_events(each, 1))[0].kind for each in (main, other)] == [
            "public",
            "private",
        ]
    with pytest.raises(MocapError, match="no world 'nowhere'; choose from mocap, rehearsal"):
        await Client(gateway.url, world="nowhere").__aenter__()


async def test_events_survive_dropped_connections(gateway):
    gateway.dance()
    async with Client(gateway.url) as client:
        for number in range(60):
            gateway.raise_event(n=number)
            if number % 15 == 7:
                gateway.drop_connections()
            await asyncio.sleep(0.01)
        assert [each.details["n"] for each in await next_events(client, 60)] == list(range(60))


async def test_a_client_waits_for_a_gateway_and_outlives_it():
    port = free_port()
    client = Client(f"127.0.0.1:{port}")
    joining = asyncio.create_task(client.__aenter__())
    for name in ("before", "after"):
        with LiveGateway(port=port) as gateway:
            gateway.dance(names=[name])
            await joining
            await next_frame(client, lambda frame, name=name: frame.names == (name,))
    await client.__aexit__()
    with pytest.raises(MocapError, match=f"no gateway at .*{port}"):
        await Client(f"127.0.0.1:{port}", patience=0.3).__aenter__()


async def test_a_client_that_blocks_resumes_in_the_present_with_its_events(gateway):
    gateway.dance(20)
    async with Client(gateway.url) as client:
        await next_frame(client)
        time.sleep(1)
        gateway.raise_event("meanwhile")
        time.sleep(1)
        resumed, stale, events = clock.now(), 0, []
        async for item in client:
            if hasattr(item, "kind"):
                events.append(item.kind)
            elif item.time > resumed:
                break
            else:
                stale += 1
    assert stale <= 30
    assert events == ["meanwhile"]


async def test_a_client_that_never_acknowledges_is_sent_away(gateway, monkeypatch):
    monkeypatch.setattr(session, "MAX_STALL_S", 0.2)
    gateway.dance()
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{gateway.url}/ws") as ws:
        await ws.send_json({"type": "hello", "version": 1})
        messages = [message async for message in ws]
    assert ws.close_code == 4408
    assert "nothing was acknowledged" in messages[-1].json()["message"]


async def test_a_socket_that_is_never_read_is_cut_before_it_uses_much_memory(gateway, monkeypatch):
    monkeypatch.setattr(connection, "MAX_QUEUED_BYTES", 100_000)
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{gateway.url}/ws") as ws:
        await ws.send_json({"type": "hello", "version": 1})
        await ws.receive()
        for _ in range(1000):
            gateway.raise_event(padding="x" * 16_000)
        await until(lambda: not gateway.gateway._connections)


async def test_unity_receivers_get_their_own_json(gateway):
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{gateway.url}/json?precision=3") as ws,
    ):
        truth = dancers(1.0, 2)
        gateway.raise_event()
        gateway.put(body_frame(clock.now(), truth, ['Zoë "100%"', "second"]))
        first, second = await ws.receive_str(), await ws.receive_str()
        gateway.dance(2)
        for _ in range(200):  # Longer than a client that never acknowledged would be served
            assert (await ws.receive_json(timeout=10))["playerCount"] == 2

    assert json.loads(second)["playerName"] == "second"
    message = json.loads(
        first, parse_float=lambda text: len(text.split(".")[1]) == 3 and float(text)
    )
    assert list(message) == [
        "playerCount",
        "worldPosition",
        "skeletonDataPos",
        "skeletonDataRot",
        "playerName",
    ]
    assert (message["playerCount"], message["playerName"]) == (2, 'Zoë "100%"')

    def xyz(vector):
        return np.array([vector[axis] for axis in "xyz"])

    def in_unity(joint):
        x, y, z = truth[0].position(joint)
        return np.array([-y, z, x])

    local = [xyz(vector) for vector in message["skeletonDataPos"]]
    turned = [
        Rotation.from_euler("zxy", xyz(v)[[2, 0, 1]], degrees=True)
        for v in message["skeletonDataRot"]
    ]
    assert len(local) == len(turned) == 18
    hips = xyz(message["worldPosition"]) + local[0]
    thigh = hips + turned[0].apply(local[11])
    ankle = thigh + turned[11].apply(local[12]) + turned[12].apply(local[13])
    assert_allclose(ankle, in_unity("right_foot"), atol=0.01)
    forearm = in_unity("left_hand") - in_unity("left_lower_arm")
    assert_allclose(turned[3].apply(local[4]), forearm, atol=0.01)


async def test_tls_from_a_certificate_path(tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trusting)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "c.pem"
    )
    with LiveGateway(certificate=tmp_path / "c.pem") as gateway:
        gateway.dance()
        assert gateway.url.startswith("https://")
        async with Client(gateway.url, tls=trusting) as client:
            assert (await next_frame(client)).names == ("dancer 0",)
        with pytest.raises(MocapError, match="no secure connection"):
            await Client(gateway.url).__aenter__()
    # Whatever the installed aiohttp would do by default
    assert Client(gateway.url).tls.verify_mode == ssl.CERT_REQUIRED


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("junk", "not a PEM")])
def test_a_bad_certificate_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "c.pem").write_text(content)
    with pytest.raises(MocapError, match=f"c.pem: {cause}"):
        LiveGateway(certificate=tmp_path / "c.pem").__enter__()


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(MocapError, match=f"port {port} is already in use"):
            LiveGateway(port=port).__enter__()
