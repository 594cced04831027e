"""Taking part over real sockets: once all on the relay, and once through an edge and NATS."""

import asyncio
import contextlib
import io
import time

import aiohttp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

from harness.clients import TIMEOUT_S, next_frame, until
from harness.gateway import LiveGateway
from harness.needs import free_port, program
from harness.processes import housed_in, wait_for
from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, FaceFrame, HandFrame, Origin
from mocap_core.poses import Poses
from mocap_relay import clock
from mocap_relay.client import Client, Event, Interest, Media, Participant, Presence, View
from mocap_relay.gateway.server import Gateway
from mocap_relay.link.edge import following_relay
from mocap_relay.link.feed import feeding_edges
from mocap_relay.settings import GatewaySettings
from mocap_relay.venue import VenueSettings

VENUE = VenueSettings(seat_rows=1, loudest=2, avatars={"dancer 0": "hamlet.vrm"})


@pytest.fixture(scope="module")
def nats(tmp_path_factory):
    with housed_in(tmp_path_factory.mktemp("nats")) as processes:
        processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", port := free_port())
        yield f"nats://127.0.0.1:{port}"


class Theatre(contextlib.AsyncExitStack):
    def __init__(self, relay, door):
        super().__init__()
        self.relay, self._door = relay, door

    async def guest(self, name, interest=None, **wish):
        """With a shared link. They come by the edge, if there is one."""
        presence, token = Presence(name=name, **wish), self.relay.token()
        guest = Participant(self._door.url, presence, token=token, interest=interest)
        return await self.enter_async_context(guest)

    async def staff(self, name, role="performer", **wish):
        token = self.relay.token(role, name)
        member = Participant(self.relay.url, Presence(**wish), token=token)
        return await self.enter_async_context(member)

    async def media(self, client):
        return await self.enter_async_context(Media(client))

    def walk(self, client, x=4.0):
        async def keep_sending():
            pose = Poses.t_pose().only(rig.THREE_POINTS)
            pose.position("head")[0] = x
            while True:
                await client.send_trackers(pose)
                await asyncio.sleep(1 / 30)

        self.callback(asyncio.create_task(keep_sending()).cancel)


@pytest.fixture(params=["relay", "edge"])
async def theatre(request, tmp_path):
    (tmp_path / "avatars").mkdir()
    (tmp_path / "avatars/fox.glb").touch()
    options = {"secret_file": tmp_path / "secret", "assets": tmp_path}
    if edged := request.param == "edge":
        options |= {"nats": request.getfixturevalue("nats"), "nats_subject": tmp_path.name}
    with contextlib.ExitStack() as stack:
        link = feeding_edges if edged else None
        relay = door = stack.enter_context(LiveGateway(link=link, venue=VENUE, **options))
        if edged:
            door = stack.enter_context(LiveGateway(link=following_relay, **options))
            wait_for(lambda: door.gateway.desks["mocap"].linked, "the edge's link")
        relay.embody_audience()
        async with Theatre(relay, door) as theatre:
            yield theatre


async def events_until(client, last):
    """The (kind, performer, details) of its events, up to the first that `last` is true of."""

    async def collect():
        events = []
        async for item in client:
            if isinstance(item, Event):
                events.append((item.kind, item.performer, item.details))
                if last(item):
                    return events

    return await asyncio.wait_for(collect(), TIMEOUT_S)


async def chat_until(client, text):
    events = await events_until(client, lambda event: event.details.get("text") == text)
    return [(who, details["text"]) for kind, who, details in events if kind == "chat"]


async def next_notice(client):
    return (await events_until(client, lambda event: event.kind == "notice"))[-1][2]["message"]


async def who_is_heard(speakers, listeners, levels=None):
    """The names that each listener hears while all the speakers speak, once that has settled."""
    heard, mark = [set() for _ in listeners], time.time_ns().to_bytes(8, "big")

    async def listen(media, names):
        async for voice in media:
            if voice.opus == mark:
                names.add(voice.speaker)

    tasks = [asyncio.create_task(listen(*pair)) for pair in zip(listeners, heard, strict=True)]
    for tick in range(60):
        for number, media in enumerate(speakers):
            await media.send_voice(mark if tick >= 45 else b"x", levels[number] if levels else 30)
        await asyncio.sleep(0.02)
    await asyncio.sleep(0.5)
    for task in tasks:
        task.cancel()
    return heard


def jpeg(size=(80, 120)):
    file = io.BytesIO()
    Image.new("RGB", size, "orange").save(file, "JPEG")
    return file.getvalue()


async def test_the_audience_has_bodies_which_the_operator_can_hide(theatre):
    ann = await theatre.guest("Ann", place="seat", avatar="avatars/fox.glb")
    namesake = await theatre.guest("Ann", place="seat", avatar="../hamlet.vrm")
    actor, operator = await theatre.staff("Zoë"), await theatre.staff("Op", "operator")
    assert (ann.you.name, namesake.you.name, ann.you.channel) == ("Ann", "Ann 2", "audience")
    assert {tuple(each.you.place.position) for each in (ann, namesake)} == {
        tuple(seat["position"]) for seat in ann.facts["venue"]["seats"][:2]
    }
    assert "no avatar '../hamlet.vrm'" in await next_notice(namesake)
    theatre.walk(ann, 4.5)
    theatre.relay.dance(1)
    for client in (namesake, actor):
        frame = await next_frame(client, lambda frame: len(frame.names) == 2)
        assert frame.audience == {"Ann"}
        assert frame.performers["Ann"].position("head")[0] == pytest.approx(4.5, abs=0.02)
    roster = theatre._door.gateway.worlds["mocap"].scene.roster
    await until(
        lambda: {e.get("avatar") for e in roster.values()} == {"avatars/fox.glb", "hamlet.vrm"}
    )

    await operator.call("relay/set_audience", seen_by="performers")
    await next_frame(namesake, lambda frame: frame.names == ("dancer 0",))
    theatre.relay.raise_event("join", performer="Cy", source="@audience")
    await actor.chat("done")
    for client, kinds in ((namesake, ["chat"]), (actor, ["join", "chat"])):
        events = await events_until(client, lambda event: event.kind == "chat")
        assert [kind for kind, _, _ in events] == kinds
    await next_frame(actor, lambda frame: frame.time > clock.now() - 0.2 and frame.audience)
    assert namesake.facts["venue"]["audience_seen_by"] == "performers"


async def test_channels_and_muting_decide_who_hears_whom(theatre):
    ann, bo = await theatre.guest("Ann"), await theatre.guest("Bo", channel="backstage")
    actor, operator = await theatre.staff("Zoë"), await theatre.staff("Op", "operator")
    prompter = await theatre.staff("Pia", channel="backstage")
    everyone = [await theatre.media(client) for client in (ann, bo, actor, prompter)]
    assert await who_is_heard(everyone, everyone) == [
        *({"Bo", "Zoë"}, {"Ann", "Zoë"}, {"Ann", "Bo"}, {"Ann", "Bo", "Zoë"})
    ]
    assert {parcel.message.name for parcel in theatre.relay.voices} == {"Ann", "Bo", "Zoë"}

    await operator.call("relay/mute", id=ann.welcome["id"], muted=True)
    await operator.call("relay/set_channel", id=bo.welcome["id"], channel="backstage")
    await until(lambda: ann.you.muted and bo.you.channel == "backstage")
    assert await who_is_heard(everyone, everyone) == [{"Zoë"}, {"Zoë", "Pia"}, set(), {"Bo", "Zoë"}]
    listed = (await operator.call("relay/spectators"))["spectators"]
    assert {each["stage_name"] for each in listed if each["muted"]} == {"Ann"}

    theatre._door.drop_connections()
    was = ann.welcome["id"], bo.welcome["id"]
    await until(lambda: ann.welcome["id"] != was[0] and bo.welcome["id"] != was[1])
    await asyncio.sleep(1)
    await until(lambda: all(media.connected for media in everyone))
    assert await who_is_heard(everyone, everyone) == [{"Zoë"}, {"Zoë", "Pia"}, set(), {"Bo", "Zoë"}]
    with pytest.raises(MocapError, match="unknown channel 'attic'"):
        await operator.call("relay/set_channel", id=bo.welcome["id"], channel="attic")


async def test_only_the_loudest_of_the_audience_are_heard_and_no_secret_role(theatre):
    speakers = [await theatre.media(await theatre.guest(name)) for name in "ABCD"]
    speakers += [await theatre.media(await theatre.staff(name)) for name in ("Zoë", "Ghost")]
    theatre.relay.call(theatre.relay.gateway.worlds["mocap"].set_secrets, {"Ghost": 1})
    listeners = [await theatre.media(await theatre.guest("Ear")), speakers[4]]
    heard = await who_is_heard(speakers, listeners, levels=[50, 45, 20, 30, 70, 70])
    assert heard == [{"C", "D", "Zoë"}, {"C", "D", "Ghost"}]


async def test_chat_keeps_to_its_channel_and_its_rate(theatre):
    ann, bo = await theatre.guest("Ann"), await theatre.guest("Bo")
    operator = await theatre.staff("Op", "operator", channel="backstage")
    await operator.call("relay/set_channel", id=bo.welcome["id"], channel="backstage")
    await until(lambda: bo.you.channel == "backstage")
    await operator.chat("places, please")
    assert await chat_until(bo, "places, please") == [("Op", "places, please")]
    theatre._door.drop_connections()  # What was missed is sent again, by the same rules
    was = ann.welcome["id"]
    await until(lambda: ann.welcome["id"] != was)
    await ann.chat("  Bravo\0\n\ud800 <b>é  ")
    assert await events_until(ann, lambda event: True) == [
        ("chat", "Ann", {"text": "Bravo ? <b>é", "channel": "audience"})
    ]
    await ann.chat("x" * 501)
    assert "at most 500 characters" in await next_notice(ann)
    for number in range(9):
        await ann.chat(str(number))
    assert "too fast" in await next_notice(ann)
    await until(lambda: operator.connected)
    await operator.call("relay/set_audience", heard="no")
    await until(lambda: ann.you.muted)
    await ann.chat("boo")
    await events_until(ann, lambda event: event.details.get("message") == "the audience is muted")
    await until(lambda: bo.connected)
    await bo.chat("the end")
    texts = [text for _, text in await chat_until(bo, "the end")]
    assert texts[:5] == ["Bravo ? <b>é", "0", "1", "2", "3"]
    assert not {"8", "boo"} & set(texts)


async def test_applause_is_counted_into_few_events(theatre):
    guests, actor = [await theatre.guest(f"G{n}") for n in range(10)], await theatre.staff("Zoë")
    for guest in guests:
        await guest.react("applause")
    counts = []
    await events_until(actor, lambda e: counts.append(e.details["count"]) or sum(counts) == 10)
    assert len(counts) < 5


async def test_a_picture_reaches_only_those_who_look(theatre):
    ann = await theatre.guest("Ann", place="spawn")
    theatre.walk(ann)
    clients = [ann, await theatre.staff("Zoë"), await theatre.guest("Bo")]
    camera, looking, elsewhere = [await theatre.media(client) for client in clients]
    await looking.look_at(["Ann"])
    await elsewhere.look_at(["Zoë"])
    await next_frame(clients[1], lambda frame: "Ann" in frame.names)
    await camera.send_picture(jpeg((200, 120)))
    assert "128 pixels" in await next_notice(ann)
    await camera.send_picture(jpeg())
    assert (await asyncio.wait_for(anext(looking), TIMEOUT_S))[1:] == ("Ann", jpeg())
    await camera.send_voice(b"after", 30)
    assert (await asyncio.wait_for(anext(elsewhere), TIMEOUT_S)).opus == b"after"


async def test_hands_and_faces_reach_those_who_ask_and_are_near(theatre):
    theatre.relay.dance(2)
    theatre.relay.call(theatre.relay.gateway.worlds["mocap"].set_secrets, {"dancer 1": 1})
    near = await theatre.guest("Near", Interest(details=True, view=View((5, 0, 1), (-1, 0, 0))))
    far = await theatre.guest("Far", Interest(details=True, view=View((50, 0, 1), (-1, 0, 0))))
    plain = await theatre.guest("Plain")
    curls = quat.from_rotvec(np.random.default_rng(0).uniform(-1, 1, (2, 2, 15, 3)))

    async def gesture():
        while True:
            origin, ids = Origin("troupe", 1, 0, round(clock.now() * NANOSECONDS)), ("0", "1")
            known, weights = np.array([[1, 0]] * 2), np.array([[0.5, 0], [0, 1]])
            theatre.relay.put(HandFrame(origin, ids, curls, known, np.zeros((2, 2), int)))
            theatre.relay.put(FaceFrame(origin, ids, ("jawOpen", "Joy"), weights))
            await asyncio.sleep(0.05)

    theatre.callback(asyncio.create_task(gesture()).cancel)
    frame = await next_frame(near, lambda frame: frame.hands and frame.faces)
    assert frame.faces == {"dancer 0": {"jawOpen": pytest.approx(0.5, abs=0.003)}}
    ((left, right),) = frame.hands.values()
    assert right is None
    assert_allclose(quat.angle_between(left, curls[0, 0]), 0, atol=0.022)
    for client in (far, plain):
        later = await next_frame(client, lambda each: each.time > frame.time + 0.6)
        assert not (later.hands or later.faces)


async def test_props_are_asked_for_by_name_and_let_go_on_leaving(theatre):
    watcher = await theatre.guest("Bo")
    await watcher.grab("crate")
    assert "take a seat first" in await next_notice(watcher)
    presence, token = Presence(name="Ann", place="spawn"), theatre.relay.token()
    async with Participant(theatre._door.url, presence, token=token) as ann:
        await ann.group("crate", "lid")
        await ann.move("crate", (1, 2, 3), size=0.5)
        ((person, message, move),) = await until(lambda: theatre.relay.prop_moves)
    assert (person, message.name, move) == ("Ann", "crate", ((1, 2, 3), (0, 0, 0, 1), 0.5))
    await until(lambda: len(theatre.relay.prop_requests) == 2)
    assert theatre.relay.prop_requests == [
        {"person": "Ann", "performer": False, "action": "group", "prop": "crate", "other": "lid"},
        {"person": "Ann", "action": "release"},
    ]


async def test_a_watcher_walks_in_and_learns_that_they_hold_a_prop(theatre):
    ann = await theatre.guest("Ann")
    await ann.set_presence(Presence(name="Ann", place="spawn"))
    await until(lambda: ann.you.place)
    await ann.ungroup("crate")
    assert (await until(lambda: theatre.relay.prop_requests))[0]["action"] == "ungroup"
    props = [{"name": "crate", "holder": "Ann"}, {"name": "lid", "holder": "Bo"}]
    theatre.relay.set_fact("props", props)
    await until(lambda: ann.holds("crate"))
    assert not ann.holds("lid")


async def test_nobody_can_flood_the_house_by_grabbing_and_letting_go(theatre):
    ann = await theatre.guest("Ann", place="spawn")
    for _ in range(40):
        await ann.grab("crate")
    await ann.release("crate")
    requests = theatre.relay.prop_requests
    await until(lambda: requests and requests[-1]["action"] == "release")
    assert 10 < len(requests) < 30
    assert "too fast" in await next_notice(ann)


async def test_releases_have_a_limit_of_their_own(theatre):
    ann = await theatre.guest("Ann", place="spawn")
    for _ in range(80):
        await ann.release("crate")
    assert "too fast" in await next_notice(ann)


async def test_a_voice_with_an_endless_name_is_refused(theatre):
    hello = {
        "type": "hello",
        "version": 1,
        "ticket": (await theatre.guest("Ann")).welcome["ticket"],
    }
    async with aiohttp.ClientSession() as http:
        socket = await http.ws_connect(f"{theatre._door.url}/media")
        await socket.send_json(hello)
        await socket.receive_json()
        await socket.send_bytes(b"\6" + bytes(6) + b"\0\x80" + b"\xff" * 0x8000 + b"\x1ex")
        assert (await asyncio.wait_for(socket.receive_json(), TIMEOUT_S))["code"] == 4400


async def test_a_ticket_is_good_only_while_its_connection_lasts():
    async def refusal(socket):
        while (message := await socket.receive_json(timeout=TIMEOUT_S))["type"] != "error":
            pass
        return message["code"]

    with LiveGateway() as gateway:
        async with aiohttp.ClientSession() as http:

            async def dial(ticket):
                socket = await http.ws_connect(f"{gateway.url}/media")
                await socket.send_json({"type": "hello", "version": 1, "ticket": ticket})
                return socket

            async with Client(gateway.url) as client:
                assert await refusal(await dial("forged")) == 4401
                first = await dial(ticket := client.welcome["ticket"])
                await first.receive_json()
                second = await dial(ticket)
                assert await refusal(first) == 4409
            assert [await refusal(second), await refusal(await dial(ticket))] == [4401, 4401]


async def test_an_edges_audience_keeps_its_names_and_seats_when_the_relay_restarts(nats, tmp_path):
    options = {"nats": nats, "nats_subject": tmp_path.name}
    presence = Presence(name="Ann", place="seat", channel="audience")
    with LiveGateway(link=following_relay, **options) as edge:
        async with contextlib.AsyncExitStack() as stack:
            with LiveGateway(link=feeding_edges, venue=VENUE, **options):
                async with Participant(edge.url, presence):  # Whose name and seat come free
                    anns = [
                        await stack.enter_async_context(Participant(edge.url, presence))
                        for _ in range(3)
                    ]
            had = [ann.you for ann in anns]
            with LiveGateway(link=feeding_edges, venue=VENUE, **options) as relay:
                people = relay.gateway.offices["mocap"].house.people.by_id
                await until(lambda: len(people) == 3)
                async with Participant(relay.url) as usher:
                    await usher.chat("we are back")
                for ann in anns:
                    await chat_until(ann, "we are back")
            assert [ann.you for ann in anns] == had


async def test_orders_outlast_a_restart_of_the_relay(tmp_path):
    settings = GatewaySettings(port=free_port())
    async with contextlib.AsyncExitStack() as stack:
        async with Gateway(settings, ["mocap"], tmp_path):
            ann = await stack.enter_async_context(Participant(settings.url))
            await ann.call("relay/mute", id=(was := ann.welcome["id"]), muted=True)
            await ann.call("relay/set_audience", seen_by="operators")
        ann.you = ann.you._replace(name="", muted=False)
        async with Gateway(settings, ["mocap"], tmp_path):
            await until(lambda: ann.welcome["id"] != was and ann.you.name)
            assert (ann.you.muted, ann.facts["venue"]["audience_seen_by"]) == (True, "operators")
