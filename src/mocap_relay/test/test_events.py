"""Events arrive once each, in order, or are reported as missed."""

import pytest

from harness.gateway import event
from harness.seats import START, Seat, perform
from mocap_relay.event_numbering import EventNumbering, event_time, read_details
from mocap_relay.gateway.world import World


def heard(seat):
    return [
        e.details["n"] if e.kind == "cue" else (e.details["first"], e.details["last"])
        for e in seat.events
    ]


def raise_events(world, numbers, now=START, stream="a#1"):
    for number in numbers:
        world.add_event(event(number, stream=stream, n=number), now)


def test_duplicates_are_dropped_and_gaps_reported():
    world = World("w")
    seat = Seat(world)
    raise_events(world, [1, 2, 2, 1, 5, 6])
    raise_events(world, [1], stream="b#1")
    assert heard(seat) == [1, 2, (3, 4), 5, 6, 1]


def test_a_spectator_that_is_skipped_still_gets_every_event():
    world = World("w")
    seat = Seat(world)
    seat.reading = False
    raise_events(world, [1, 2, 3], perform(world, [seat], 2))
    assert len(seat.frames) < 30
    assert heard(seat) == [1, 2, 3]


def test_a_newcomer_gets_no_old_events_and_a_returner_gets_what_it_missed():
    world = World("w")
    raise_events(world, [1, 2, 3])
    world.tidy(START + 60)
    assert heard(Seat(world)) == []
    assert heard(Seat(world, seen={"a#1": 1})) == [2, 3]
    assert heard(Seat(world, seen={})) == [1, 2, 3]


def test_events_that_have_expired_are_reported():
    world = World("w")
    raise_events(world, [1, 2, 3])
    raise_events(world, [4], START + 100)
    assert heard(Seat(world, seen={"a#1": 1})) == [(2, 3), 4]
    world.tidy(START + 200)
    assert heard(Seat(world, seen={"a#1": 1})) == [(2, 4)]


def test_the_log_is_bounded_in_bytes():
    world = World("w")
    for number in range(1, 1001):
        world.add_event(event(number, n=number, padding="x" * 16_000), START)
    (first, last), *kept = heard(Seat(world, seen={}))
    assert (first, kept[0], kept[-1]) == (1, last + 1, 1000)
    assert 400 < len(kept) <= 500


def test_a_looping_bag_and_unnumbered_events_are_not_taken_for_duplicates():
    numbering = EventNumbering()
    ids = [numbering.number("/sports", 9, sequence) for sequence in (1, 2, 1, 2, 0, 0)]
    assert len(set(ids)) == 6
    assert [sequence for _, sequence in ids] == [1, 2, 1, 2, 1, 2]
    assert ids[0][0] == EventNumbering().number("/sports", 9, 7)[0]  # As after a relay's restart
    assert (event_time(START - 1, START), event_time(12.0, START)) == (START - 1, START)


@pytest.mark.parametrize(
    "text", ["[1]", "{", '{"a": NaN}', "[" * 9000, '{"a":"' + "x" * 20_000 + '"}']
)
def test_details_that_cannot_be_sent_are_replaced_by_the_reason(text):
    assert "details were" in read_details(text)["error"]


def test_details_are_never_nested_deeper_than_the_unity_client_reads():
    def nested(depth):
        return '{"a":' * depth + "1" + "}" * depth

    assert list(read_details(nested(16))) == ["a"]
    assert "16 deep" in read_details(nested(17))["error"]
