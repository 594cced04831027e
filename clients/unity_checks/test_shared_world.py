"""The C# client, behind an edge gateway, shares a world with the Python client at the relay."""

import asyncio
import contextlib
import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from harness import libopus
from harness.clients import next_events, next_frame, until
from harness.gateway import LiveGateway, dancers
from harness.needs import free_port, program
from mocap_core import quat, rig
from mocap_core.frames import NANOSECONDS, FaceFrame, HandFrame, ObjectFrame, Origin
from mocap_relay import clock
from mocap_relay.client import Media, Participant
from mocap_relay.link.edge import following_relay
from mocap_relay.link.feed import feeding_edges
from mocap_relay.presence import Presence
from mocap_relay.venue import VenueSettings

VENUE = VenueSettings(seats=((5, 1, 0, 180), (5, 2, 0, 180)), avatars={"Zoë": "fox.vrm"})


@pytest.fixture
async def show(processes, join, tmp_path):
    """Bo, in Python, has the first seat, and Ann, in C#, the second. Zoë is on stage."""
    libopus.encode([])
    nats = f"nats://127.0.0.1:{(port := free_port())}"
    processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", port)
    shared = {"nats": nats, "secret_file": tmp_path / "show.secret"}
    with (
        LiveGateway(link=feeding_edges, **shared, venue=VENUE) as relay,
        LiveGateway(link=following_relay, **shared) as edge,
    ):
        relay.dance(1, rate=30, names=["Zoë"])
        relay.embody_audience()
        invitation = f"/#token={relay.token('spectator')}"
        async with Participant(relay.url + invitation, Presence(name="Bo", place="seat")) as bo:
            ann = join(edge.url + invitation, command="enter", name="Ann")

            async def sees(what, count=1, **wanted):
                return await asyncio.to_thread(ann.wait, what, count, **wanted)

            await sees("placed")
            await sees("state", media=True)
            yield SimpleNamespace(relay=relay, edge=edge, bo=bo, ann=ann, sees=sees)


@contextlib.asynccontextmanager
async def repeating(act, interval):
    async def repeat():
        while True:
            await act()
            await asyncio.sleep(interval)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


def origin(source):
    return Origin(source, 1, 0, round(clock.now() * NANOSECONDS))


async def test_presence_chat_hands_and_faces(show):
    [place] = show.ann.lines("placed")
    assert (place["position"], place["seated"]) == ([5, 2, 0], True)
    frame = await next_frame(show.bo, lambda frame: "Ann" in frame.audience)
    assert frame.performers["Ann"].position("head") == pytest.approx([5, 2, 1.2], abs=0.02)
    await show.sees("subject", name="Ann", audience=True)
    await show.sees("subject", name="Zoë", audience=False, avatar="fox.vrm")
    show.relay.set_fact("recording", {"on": True})
    await show.sees("recording", on=True)

    await show.bo.chat("greet")
    _, answer, applause = await next_events(show.bo, 3)
    assert (answer.performer, answer.details["text"]) == ("Ann", "Grüß dich 👋")
    assert (applause.details["name"], applause.details["by"]) == ("applause", ["Ann"])
    await show.bo.react("heart")
    await show.sees("reaction", kind="Heart", by="Bo")
    await show.sees("chat", writer="Bo", text="greet", channel="Audience")

    fingers = Rotation.from_rotvec(np.random.default_rng(1).uniform(-1, 1, (15, 3)))
    rotations = np.stack([fingers.as_quat(), quat.identity(15)])[None]

    async def express():
        known, states = np.ones((1, 2)), np.zeros((1, 2), int)
        show.relay.put(HandFrame(origin("troupe"), ("0",), rotations, known, states))
        show.relay.put(FaceFrame(origin("troupe"), ("0",), ("jawOpen", "Joy"), np.array([[0, 1]])))

    async with repeating(express, 0.05):
        await show.sees("subject", name="Zoë", face={"Joy": 1})
        left = await until(
            lambda: [line["left"] for line in show.ann.lines("subject") if line["left"]]
        )
    assert (fingers.inv() * Rotation.from_quat(left[0])).magnitude().max() < 0.025
    assert not show.ann.lines("disconnected")


async def exchange_tones(show, hertz):
    async with Media(show.bo) as media:
        packets, due = libopus.encode(libopus.tone(hertz, 1)), round(50 * show.bo.now())
        voices = []

        async def hum():
            nonlocal due
            while due + 1 < 50 * show.bo.now():
                await media.send_voice(packets[due % 50], 15, due / 50)
                due += 1

        async def listen():
            voices.append(await anext(media))

        def ann_hears():
            parts = (libopus.from_text(line["samples"]) for line in show.ann.lines("heard"))
            return any(is_tone(part, hertz) for part in parts)

        def bo_hears():
            latest = [voice.opus for voice in voices[-30:]]
            return len(latest) == 30 and is_tone(libopus.decode(latest)[-9600:], 440)

        async with repeating(hum, 0.01), repeating(listen, 0):
            await until(bo_hears)
            await until(ann_hears)
    assert {voice.speaker for voice in voices} == {"Ann"}


def is_tone(samples, hertz):
    right_pitch = libopus.pitch(samples) == pytest.approx(hertz, rel=0.015)
    return right_pitch and libopus.amplitude(samples) == pytest.approx(0.25, rel=0.05)


async def test_voices_cross_both_ways_before_and_after_a_reconnection(show):
    await show.bo.chat("hum")
    await exchange_tones(show, 660)
    answers = len(show.ann.lines("you"))
    show.edge.drop_connections()
    await show.sees("you", answers + 1)
    await exchange_tones(show, 880)
    assert {line["name"] for line in show.ann.lines("heard")} == {"Bo"}
    assert len(show.ann.lines("placed")) == 1


async def test_the_picture_of_someone_in_view_arrives(show):
    Image.new("RGB", (120, 80), "teal").save(picture := io.BytesIO(), "JPEG")
    head = dancers(0)[0].only(rig.THREE_POINTS)
    async with (
        Media(show.bo) as media,
        repeating(lambda: show.bo.send_trackers(head), 0.05),
        repeating(lambda: media.send_picture(picture.getvalue()), 0.1),
    ):
        await show.sees("picture", name="Bo", jpeg=picture.getvalue().hex())


async def test_a_prop_is_held_through_a_reconnection(show):
    def give(holder):
        show.relay.set_fact("props", [{"name": "crate", "held_by": "everyone", "holder": holder}])

    async def stand():
        arrays = np.array([0.25]), np.array([[4.0, 0, 1]]), quat.identity(1), np.zeros((1, 3))
        show.relay.put(ObjectFrame(origin("@props"), ("crate",), ("prop",), *arrays))

    def asked(action):
        requests = show.relay.prop_requests
        return [each["person"] for each in requests if each["action"] == action]

    give("")
    async with repeating(stand, 0.03):
        await show.sees("subject", name="crate", size=0.25)
        await show.sees("state", props=1)
        await show.bo.chat("grab")
        assert await until(lambda: asked("grab")) == ["Ann"]
        give("Ann")
        await show.sees("subject", name="crate", size=0.5, position=[1, 2, 3])
        await until(lambda: len(show.relay.prop_moves) > 5)
        person, message, move = show.relay.prop_moves[-1]
        assert (person, message.name, *move.position, move.size) == ("Ann", "crate", 1, 2, 3, 0.5)

        show.edge.drop_connections()
        await until(lambda: asked("release"))
        give("")
        await until(lambda: len(asked("grab")) > 1)
        give("Ann")
        moves = len(show.relay.prop_moves)
        await until(lambda: len(show.relay.prop_moves) > moves + 5)
        await show.bo.chat("release")
        await until(lambda: asked("release") == ["Ann", "Ann"])
