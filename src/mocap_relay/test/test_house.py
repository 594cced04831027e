"""The shared world's decisions, with no sockets, so that a test controls time."""

import itertools
import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_relay import named, upstream
from mocap_relay.gateway.line import Line
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.world import World
from mocap_relay.office.crowd import Crowd
from mocap_relay.office.directory import Member
from mocap_relay.office.house import House
from mocap_relay.office.loudest import Loudest
from mocap_relay.office.people import People
from mocap_relay.office.seating import Seating
from mocap_relay.presence import Presence
from mocap_relay.venue import VenueSettings, read_venues


def member(id, invited="", client="", **wish):
    """`invited` is the name on a performer's invitation."""
    role = "performer" if invited else "spectator"
    keys = client or id, invited and "invitation", role
    state = vars(Presence(**wish)), not invited, "audience", False, 0
    return Member(id, invited or f"guest {id}", role, "relay", 0, None, *keys, *state)


def names(people):
    return {id: person.name for id, person in people.by_id.items()}


def test_namesakes_are_numbered_and_a_performer_keeps_theirs():
    people = People(VenueSettings(), print)
    for each in (member("1", name="Zoe\u0308"), member("2", name="zoë"), member("3", name="Ada")):
        people.meet(each)
    assert names(people) == {"1": "Zoë", "2": "zoë 2", "3": "Ada"}
    people.meet(member("phone", invited="Zoë"))
    people.meet(member("headset", invited="Zoë"))
    people.follow_company(
        [
            {"source": "remote/Zoë", "given_name": "Zoë", "name": "Hamlet"},
            {"source": "xsens_9763", "given_name": "Ada", "name": "Ada"},
        ]
    )
    people.meet(member("4", name="hamlet"))
    audience = {"1": "Zoë 3", "2": "zoë 2", "3": "Ada 2", "4": "hamlet 2"}
    assert names(people) == audience | {"phone": "Hamlet", "headset": "Hamlet"}
    assert people.take_news().keys() == names(people).keys()


@pytest.mark.parametrize("old_one_lingers", [False, True])
def test_one_who_reconnects_has_their_name_and_seat_back(old_one_lingers):
    people = People(VenueSettings(seat_rows=1), print)
    for id in "123":
        people.meet(member(id, name="Ann", place="seat"))
    had = people.take_news()["3"]
    people.leave("1")
    if not old_one_lingers:
        people.leave("3")
    people.meet(member("again", client="3", name="Ann", place="seat"))
    people.leave("3")
    people.meet(member("new", name="Bo", place="seat"))
    news = people.take_news()
    assert (news["again"]["name"], news["again"]["place"]) == ("Ann 3", had["place"])
    assert news["new"]["place"] != had["place"]


def test_a_new_relay_gives_an_edges_clients_the_names_and_places_that_they_have():
    venue = VenueSettings(seat_rows=1, seats_per_row=2)
    old, new, smaller = People(venue, print), People(venue, print), People(VenueSettings(), print)
    members = [member(id, name="Ann", place="seat") for id in "1234"]
    for each in members:
        old.meet(each)
    had = old.take_news()
    for each in reversed(members):
        for people in (new, smaller):
            people.meet(each._replace(claim=json.loads(json.dumps(had[each.id]["claim"]))))
    for id, news in new.take_news().items():
        assert (news["name"], news["place"]) == (had[id]["name"], had[id]["place"])
    assert not any(news["place"]["seated"] for news in smaller.take_news().values())


def test_a_performers_name_is_theirs_while_any_of_their_devices_is_here():
    people = People(VenueSettings(), print)
    people.meet(member("phone", invited="Zoë"))
    people.meet(member("headset", invited="Zoë"))
    people.leave("headset")
    people.meet(member("1", name="Zoë"))
    assert names(people) == {"phone": "Zoë", "1": "Zoë 2"}


@pytest.mark.parametrize("name", ["\u0958" * 64, "x" * 57 + " yz"], ids=["grows", "cut at a space"])
def test_the_stage_has_no_cause_to_change_a_name(name):
    """Or the voice would have one name, and the body another."""
    people = People(VenueSettings(), print)
    for id in "12":
        people.meet(member(id, name=name))
    assert all(" ".join(given.split())[:64] == given for given in names(people).values())


def open_house(*members):
    world, told = World("mocap"), []
    house = House(world, VenueSettings(), told.append)
    house.meet(members)
    return world, house, told


def speak(house, id):
    """The names under which a packet of theirs is passed on."""
    passed = []
    house.to_edges = passed.append
    house.on_media(id, Parcel(named.voice(1, "", 30, b"x"), "stage"), 1)
    return [parcel.message.name for parcel in passed]


def test_one_of_the_audience_who_is_cast_speaks_as_their_role():
    _, house, _ = open_house(member("1", name="Ann", place="seat"), member("2", name="Juror"))
    house.follow_company([{"source": "@audience", "given_name": "Ann", "name": "Juror"}])
    assert (speak(house, "1"), speak(house, "2")) == (["Juror"], ["Juror 2"])
    house.on_motion("1", trackers(1, 0), 1)
    assert house.crowd.sample(1).names == ("Ann",)  # By which the role knows her
    house.follow_company([])
    assert speak(house, "1") == ["Ann"]


def test_a_replayed_voice_is_never_that_of_a_live_namesakes_role():
    people, live = People(VenueSettings(), print), {"source": "suit", "name": "Hamlet"}
    people.follow_company([live | {"given_name": "Ada"}])
    assert people.name_on_stage("Ada", "speech") == "Hamlet"
    assert people.name_on_stage("Ada", "replay/voice/Ada") == "Ada"


def test_a_promoted_spectator_leaves_no_body_in_the_audience():
    _, house, _ = open_house(ann := member("1", name="Ann", place="seat"))
    house.on_motion("1", trackers(1, 0), 1)
    house.meet([ann._replace(role="performer", in_audience=False)])
    assert house.crowd.sample(1) is None


def test_nobody_is_heard_before_the_cast_has_said_who_is_a_secret():
    world, house, told = open_house(member("1", invited="Ada"))
    world.knows_secrets = False
    house.on_request({"type": "chat", "id": "1", "text": "Boo", "channel": "stage"}, 1)
    assert (speak(house, "1"), world.events.seen, told[-1]["type"]) == ([], {}, "notice")
    world.set_secrets({})
    assert speak(house, "1") == ["Ada"]


def test_news_that_a_gateway_missed_is_sent_again():
    people = People(VenueSettings(), print)
    people.meet(member("1"))
    revision = people.take_news()["1"]["revision"]
    people.meet(member("1"))
    assert "1" in people.take_news()
    people.meet(member("1")._replace(told=revision))
    assert not people.take_news()


def test_seats_run_out_then_room_does():
    notices = []
    venue = VenueSettings(seats=((5, 1, 0.5, 180),), capacity=2)
    people = People(venue, lambda *notice: notices.append(notice))
    for id in "123":
        people.meet(member(id, place="seat"))
    people.meet(member("actor", invited="Zoë", place="spawn"))
    places = {id: news["place"] for id, news in people.take_news().items()}
    assert places["1"] == {"position": [5, 1, 0.5], "yaw": 3.1416, "seated": True}
    assert (places["2"]["seated"], places["3"], places["actor"]["seated"]) == (False, None, False)
    assert [(id, "the house is full" in message) for id, _, message in notices] == [("3", True)]


@pytest.mark.parametrize("kind", ["seat", "spawn"])
def test_nobody_is_put_inside_another_and_rows_face_the_stage(kind):
    seating = Seating(VenueSettings(seat_rows=3, seats_per_row=38))
    places = [seating.describe(seating.take(kind)) for _ in range(114)]
    pairs = itertools.combinations(places, 2)
    assert min(math.dist(a["position"], b["position"]) for a, b in pairs) > 0.7
    for place in places if kind == "seat" else ():
        x, y, _ = place["position"]
        assert math.cos(math.atan2(-y, -x) - place["yaw"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"world": "nowhere"}', "unknown world 'nowhere'"),
        ('{"stage": "../hall.glb"}', "inside the asset folder"),
        ('{"stage": "https://127.0.0.1/hall.glb"}', "inside the asset folder"),
        ('{"avatars": {"Ada": "ada.fbx"}}', "must end in"),
        ('{"seats": [[1, 2]]}', "a list of 4 values"),
        ("[", "venues: expected"),
    ],
)
def test_a_bad_venue_is_refused(text, cause):
    with pytest.raises(MocapError, match=cause):
        read_venues([text], ["mocap"])


def test_the_loudest_are_chosen_and_a_cough_takes_nobodys_turn():
    loudest, passed = Loudest(2), {}

    def speak(start, seconds, **levels):
        for tick in range(round(50 * seconds)):
            now = start + tick / 50
            passed[tick] = {name for name, db in levels.items() if loudest.passes(name, db, now)}
        return [passed[tick] for tick in range(round(50 * seconds))]

    first = speak(0, 2, quiet=50, murmur=45, soft=40, loud=20, firm=30)
    assert first[-50:] == [{"loud", "firm"}] * 50
    assert speak(2, 0.04, soft=10, loud=20, firm=30) == [{"loud", "firm"}] * 2
    assert speak(2.04, 1, soft=40, loud=20)[-25:] == [{"loud", "soft"}] * 25


def trackers(time, x, yaw=0.0):
    pose = Poses.t_pose().only(rig.THREE_POINTS)
    pose.position("head")[0], pose.rotation("head")[:] = x, quat.from_rotvec(np.array([0, 0, yaw]))
    pose.rotation("head")[:] *= (-1) ** round(100 * time)  # Either sign is the same rotation
    return upstream.encode(upstream.OwnBody(False, time, pose, 1.6))


@pytest.mark.parametrize("rate", [20, 29, 72])
def test_a_steady_walk_stays_steady_at_the_crowds_rate(rate):
    crowd, shown = Crowd(2000), []
    sent = [(100 + n / rate, "put") for n in range(3 * rate)]
    for now, what in sorted(sent + [(100.001 + n / 30, "sample") for n in range(90)]):
        if what == "put":
            crowd.put("id", "Ann", trackers(now, now - 100, 0.5 * (now - 100)), now)
        else:
            shown.append(crowd.sample(now))
    heads = np.array([sample.poses.position("head")[0, 0] for sample in shown])
    # Taking the newest pose would give steps of nothing, or of half as much again.
    assert_allclose(30 * np.diff(heads)[10:], 1, atol=0.45)
    assert_allclose(quat.yaw(shown[-1].poses.rotation("head")), 0.5 * heads[-1], atol=0.001)
    assert (shown[-1].names, shown[-1].heights) == (("Ann",), pytest.approx(1.6))
    assert crowd.sample(105) is None


def run_line(capacity, seconds=60, jitter=0.0):
    """Five voices and all the pictures that it will take, into a queue that drains at `capacity`.

    Returns the wait in the queue, the voices and the pictures, for each 20 ms.
    """
    line, free_at, pong, log = Line(), 0.0, None, []
    noise = np.random.default_rng(0)
    for now in np.arange(1, 1 + seconds, 0.02):
        if pong and pong[1] <= now:
            line.on_pong(*pong)
            pong = None
        free_at = max(free_at, now)
        if probe := line.probe(now):
            pong = probe, free_at + 0.04 + jitter * (noise.random() < 0.1)
        voices, picture = line.voices_to_send(5), line.takes_picture(1800, now)
        log.append((free_at - now, voices, picture))
        free_at += (100 * voices + 1800 * picture) / capacity
    return np.array(log)[len(log) // 4 :].T


def test_a_wide_line_gets_every_voice_and_several_faces_in_spite_of_jitter():
    _, voices, pictures = run_line(1e7, jitter=0.08)
    assert voices.min() == 5
    assert pictures.mean() * 50 > 20


def test_a_narrow_line_gives_up_pictures_before_any_voice():
    waits, voices, pictures = run_line(60_000)
    assert voices.min() == 5
    assert 0 < pictures.mean() * 50 * 1800 < 60_000 - 25_000
    assert waits.max() < 0.06


def test_a_narrower_line_gets_the_voices_that_fit():
    waits, voices, pictures = run_line(17_000)
    assert (np.median(voices), pictures.max()) == (3, 0)
    assert np.percentile(waits, 90) < 0.01
