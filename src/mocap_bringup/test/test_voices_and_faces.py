"""One running show, from a driver or a microphone all the way to a client."""

import asyncio
import contextlib
import socket

import numpy as np
import pytest

from harness import libopus
from harness.clients import TIMEOUT_S, next_frame, until
from harness.needs import free_port
from harness.processes import housed_in
from mocap_core import quat
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_drivers import simulated_fingers
from mocap_drivers.rokoko.shapes import SHAPES
from mocap_drivers.rokoko.simulator import StudioSettings, expression, simulate
from mocap_drivers.udp import Sender
from mocap_relay.client import Client, Frame, Interest, Media, Participant, Presence

pytest.importorskip("rclpy", reason="needs ROS")

PACKET_S = 0.02
SHOW = """
sources: [{{type: rokoko, port: {studio}}}]
cast: [{{name: Hamlet, performer: Zoe}}]
record: {{folder: takes}}
gateway: {{port: {port}}}
"""


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """Its URL, and the port of its Rokoko driver."""
    folder, port = tmp_path_factory.mktemp("show"), free_port()
    studio = free_port(socket.SOCK_DGRAM)
    (folder / "show.yaml").write_text(SHOW.format(port=port, studio=studio))
    with housed_in(folder) as processes:
        processes.mocap("run", folder / "show.yaml")
        yield f"http://127.0.0.1:{port}", studio


@contextlib.contextmanager
def meanwhile(*coroutines):
    tasks = list(map(asyncio.create_task, coroutines))
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()


async def test_a_suits_fingers_and_face_reach_a_client_under_the_roles_name(show):
    url, studio = show
    standing = Motion("Zoe", np.array([0.0, 2.0]), Poses.t_pose(2))
    settings = StudioSettings(fingers=True, face=True, loop=True, rate=30)

    async def stream():
        with Sender("127.0.0.1", studio) as sender:
            for _, (datagram,) in simulate([standing], settings):
                sender.put(datagram)
                await asyncio.sleep(1 / 30)

    moments = np.arange(60) / 30
    curls = np.array([simulated_fingers.curls(moment) for moment in moments])
    faces, met = np.array([expression(moment) for moment in moments]), set()

    def has_gone_round(frame):
        if frame.hands and frame.faces and frame.names == ("Hamlet",):
            assert frame.hands.keys() == frame.faces.keys() == {"Hamlet"}
            errors = quat.angle_between(np.array(frame.hands["Hamlet"]), curls).max(axis=(1, 2))
            assert errors.min() < 0.025
            weights = [frame.faces["Hamlet"].get(shape, 0) for shape in SHAPES]
            assert np.abs(faces - weights).max(axis=1).min() < 0.003
            met.add(errors.argmin())
        return len(met) > 20

    with meanwhile(stream()):
        async with Client(url, interest=Interest(details=True), patience=60) as client:
            await next_frame(client, lambda frame: "Hamlet" in frame.hands)
            await next_frame(client, lambda frame: frame.names == ("Hamlet",))
            await next_frame(client, has_gone_round)


async def test_a_recorded_voice_comes_again_from_its_replayed_body(show):
    """Ada's x is the time, and she is still there at the replay, so its body is numbered."""
    url, _ = show
    packets, heard, seen = libopus.encode(libopus.tone(440, 1)), [], []

    async def walk():
        while True:
            pose, now = Poses.t_pose(), ada.now()
            pose.positions[:, 0] += now - began
            await ada.send_skeleton(pose, now)
            await asyncio.sleep(1 / 30)

    async def listen():
        async for voice in ear:
            heard.append(voice)

    async def watch():
        async for item in operator:
            if isinstance(item, Frame) and "Ada 2" in item.names:
                row = item.names.index("Ada 2")
                seen.append((item.times[row], item.poses.position("hips")[row, 0]))

    async def recording(on):
        await until(lambda: ada.facts["recording"] == operator.facts["recording"] == {"on": on})

    async with (
        Participant(url, Presence(name="Ada"), patience=60) as ada,
        Client(url) as operator,
        Media(ada) as microphone,
        Media(operator) as ear,
    ):
        began = ada.now()
        with meanwhile(walk(), listen()):
            await next_frame(operator, lambda frame: "Ada" in frame.names)
            await recording(False)
            await asyncio.wait_for(once_offered(operator, "recorder/start", name="act"), TIMEOUT_S)
            await recording(True)
            await asyncio.sleep(1)  # For the recorder to find her body too
            spoke = ada.now()
            for number, packet in enumerate(packets):
                await asyncio.sleep(spoke + (number + 1) * PACKET_S - ada.now())
                await microphone.send_voice(packet, 15, spoke + number * PACKET_S)
            await until(lambda: len(heard) == len(packets))
            await asyncio.sleep(0.5)
            await operator.call("recorder/stop")
            await recording(False)

            heard.clear()
            with meanwhile(watch()):
                start = once_offered(operator, "replayer/start", take="act", mode="perform")
                await asyncio.wait_for(start, TIMEOUT_S)
                await until(lambda: len(heard) == len(packets) and seen[-1][0] > heard[-1].time)

    assert {voice.speaker for voice in heard} == {"Ada 2"}
    sound = libopus.decode([voice.opus for voice in heard])[libopus.RATE // 10 :]
    assert libopus.pitch(sound) == pytest.approx(440, abs=1)
    assert libopus.amplitude(sound) == pytest.approx(0.25, rel=0.1)
    there = np.interp([voice.time for voice in heard], *np.transpose(seen))
    assert there == pytest.approx(spoke - began + PACKET_S * np.arange(len(packets)), abs=PACKET_S)


async def once_offered(operator, service, **request):
    """A node may still be starting."""
    while True:
        try:
            return await operator.call(service, **request)
        except MocapError as error:
            if "unknown service" not in str(error):
                raise
        await asyncio.sleep(0.2)
