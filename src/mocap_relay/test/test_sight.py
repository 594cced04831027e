"""Seen by whom, with no sockets, so that every byte and every order of events can be checked."""

import dataclasses
import json

import numpy as np
import pytest

from harness.gateway import ball_frame, body_frame, dancers, event
from harness.seats import START, Seat, perform
from mocap_relay.codec.decoder import Decoder
from mocap_relay.gateway.sight import LINGER_S, CastSecrets
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.gateway.world import World
from mocap_relay.interest import Interest
from mocap_relay.link.edge import Follower
from mocap_relay.link.feed import Feed

NAMES = ("dancer 0", "dancer 1", "dancer 2")
SECRETS = {"dancer 1": 1, "dancer 2": 2}
SCORE = {"players": list(NAMES), "points": [1, 2, 3], "attempts": [4, 5, 6]}


def slots_sent(seat):
    """Also those outside its roster, which a client would decode but not show."""
    decoder = Decoder()
    return {int(slot) for packet in seat.state for slot in decoder.decode(packet.payload).slots}


def test_each_rank_gets_only_its_bodies_names_events_and_scores():
    world = World("w")
    world.set_secrets(SECRETS)
    early = [Seat(world, rank=rank) for rank in (0, 1, 2, 0)]
    world.set_fact("score/boxing", SCORE)
    for number, name in enumerate(NAMES):
        world.add_event(event(2 * number + 1, "join", performer=name), START)
        world.add_event(event(2 * number + 2, "hit", performer=NAMES[0], opponent=name), START)
    now = perform(world, early, 0.3, count=3)
    late = [Seat(world, now, seen={}, rank=rank) for rank in (0, 1, 2)]
    world.change_interest(late[0].spectator, Interest(performers=frozenset(NAMES[:1])), now)
    world.change_interest(late[0].spectator, Interest(performers=frozenset(NAMES)), now)
    perform(world, early + late, 0.3, count=3, start=now)
    for seat in early + late:
        count = seat.spectator.rank + 1
        assert seat.frames[-1].names == NAMES[:count]
        assert slots_sent(seat) == set(range(count))
        assert [each.kind for each in seat.events] == ["join", "hit"] * count
        assert seat.mirror.facts["score/boxing"] == {k: v[:count] for k, v in SCORE.items()}
        assert not any(name in json.dumps(seat.texts) for name in NAMES[count:])
    assert all(a is b for a, b in zip(early[0].state, early[3].state, strict=True))


def test_a_unity_receiver_neither_gets_nor_counts_a_secret():
    world, sent = World("w"), []
    world.set_secrets(SECRETS)
    world.join(Spectator(sent.append, Interest(), json_precision=2), START)
    perform(world, [], 0.1, count=3)
    stream = b"".join(packet.framed for packet in sent).replace(b" ", b"")
    assert stream.count(b'"dancer0"') == stream.count(b'"playerCount":1,') == 6
    assert stream.count(b"playerName") == 6


def test_a_ball_that_is_named_after_a_secret_is_one_too():
    world = World("w")
    world.set_secrets(SECRETS)
    seats = [Seat(world, rank=rank) for rank in (0, 1)]
    for id in ("ball", "role/dancer 1", "role/dancer 10"):
        world.scene.put_objects(dataclasses.replace(ball_frame(START, [0, 0, 1]), ids=(id,)), START)
    world.tick(START)
    assert [[thing.name for thing in seat.frames[-1].objects] for seat in seats] == [
        ["ball", "role/dancer 10"],
        ["ball", "role/dancer 1", "role/dancer 10"],
    ]


def test_a_cue_named_after_a_secret_reaches_everyone():
    world = World("w")
    world.set_secrets(SECRETS)
    seat = Seat(world)
    world.add_event(event(1, "cue", name="dancer 2"), START)
    assert [each.details for each in seat.events] == [{"name": "dancer 2"}]


def test_an_expired_event_is_missed_only_by_those_whom_it_was_for():
    world = World("w")
    world.set_secrets(SECRETS)
    world.add_event(event(1, "join", performer="dancer 2"), START)
    world.add_event(event(2), START + 100)
    world.add_event(event(3, "leave", performer="dancer 2"), START + 100)
    kinds = [[e.kind for e in Seat(world, START + 100, {}, rank=rank).events] for rank in (0, 2)]
    assert kinds == [["cue"], ["missed", "cue", "leave"]]


def test_a_name_that_leaves_the_cast_lingers_but_a_reveal_is_at_once():
    secrets = CastSecrets()
    secrets.recast({"Ghost": "operators", "Double": "performers", "Odd": "crew", "Ada": ""}, 0)
    assert secrets.at(0) == {"Ghost": 2, "Double": 1, "Odd": 2}
    secrets.recast({"Double": "everyone"}, 1)
    assert secrets.at(1) == {"Ghost": 2, "Odd": 2}
    assert secrets.at(1 + LINGER_S) == {}


@pytest.mark.parametrize("through_an_edge", [False, True])
def test_no_order_of_changes_leaks_a_body_or_spoils_a_pose(through_an_edge):
    """Secrets, ranks and stalls change at random, and the link to the edge loses messages."""
    random, relay, down, asked = np.random.default_rng(3), World("w"), [], []
    world = World("w") if through_an_edge else relay
    feed = Feed(relay, down.append, START)
    follower = Follower(world if through_an_edge else World("unused"), asked.append, print)
    seats, shown = [Seat(world, rank=rank) for rank in (0, 0, 1, 2)], 0
    truths = []
    for step in range(240):
        now, calm = round(START + step / 60, 4), step > 220
        for seat in seats:
            seat.frames.clear()
        if random.random() < 0.15 and not calm:
            relay.set_secrets({name: r for name in NAMES if (r := int(random.integers(3)))})
        truths.append(dancers(now, 3))
        relay.scene.put_bodies(body_frame(now, truths[step]), now)
        relay.tick(now)
        while asked:
            feed.on_resync(asked.pop(), now)
        for message in down:
            if calm or random.random() > 0.03:
                follower.on_down(message, now)
        down.clear()
        follower.check(now)
        world.tick(now)
        for seat in seats:
            for frame in seat.frames:
                shown += 1
                for name, pose in frame.performers.items():
                    at = frame.times[frame.names.index(name)]
                    truth = truths[round((at - START) * 60)].positions[NAMES.index(name)]
                    assert abs(pose.positions - truth).max() < 0.012
                    # An edge that lost the news still shows the past, but nothing newer.
                    assert (
                        at < now - 0.008 or relay.scene.secrets.get(name, 0) <= seat.spectator.rank
                    )
            if random.random() < 0.05 and not calm:
                world.change_rank(seat.spectator, int(random.integers(3)), now)
            seat.reading = calm or seat.reading != (random.random() < 0.02)
            seat.acknowledge(now)
    assert shown > 300
    for seat in seats:
        allowed = tuple(n for n in NAMES if relay.scene.secrets.get(n, 0) <= seat.spectator.rank)
        assert tuple(sorted(seat.mirror.sample(now).names)) == allowed


def test_an_edge_keeps_its_secrets_while_a_restarted_relay_waits_for_the_cast():
    edge, asked = World("w"), []
    follower, seat = Follower(edge, asked.append, print), Seat(edge)
    for restarted in (False, True):
        relay = World("w")
        relay.knows_secrets = not restarted
        if not restarted:
            relay.set_secrets(SECRETS)
            relay.set_fact("score/boxing", SCORE)
        feed = Feed(relay, lambda message: follower.on_down(message, START), START)
        follower.check(START)
        feed.on_resync(asked.pop(), START)
        assert seat.mirror.facts["score/boxing"]["players"] == ["dancer 0"]
