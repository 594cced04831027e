"""The shared world's benchmarks: a full house, and a client whose line is too narrow."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mocap_bringup.bench import guests
from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.guests import Ear, Guest, Party
from mocap_bringup.bench.processes import START_WITHIN_S
from mocap_bringup.bench.stand import NEVER_S, Stand, latencies
from mocap_bringup.bench.throttled import Received
from mocap_bringup.bench.worker import Worker, cpu_seconds
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_relay.venue import VenueSettings

PERFORMERS, RATE = 10, 60
HOUSE, SPEAKERS, FACES = 100, 5, 8
PAGE_TOLERANCE = 0.004
WARM_UP_S, SETTLE_S = 3.0, 1.0


class Plan(NamedTuple):
    seconds: float
    lines: list[float]
    """In kbit/s."""
    delay: float
    """Seconds each way."""


def throttled(crowd: Crowd, plan: Plan) -> Iterator[Check]:
    """Eight show their faces and five speak, to one client whose line cannot carry it all."""
    with Stand(crowd, staged=True, bodies=True) as stand, _party(stand, crowd, FACES) as party:
        for kbits in plan.lines:
            names = [guest.name for guest in party.guests]
            target = "mocap_bringup.bench.throttled:Throttled"
            client = Worker(target, stand.port, plan.delay, kbits * 125, names)
            with contextlib.closing(client):
                yield from _saturate(stand, party, client, kbits, plan.seconds)


def house(crowd: Crowd, plan: Plan) -> Iterator[Check]:
    """A hundred with bodies and cameras of their own watch ten performers, and five speak."""
    with Stand(crowd, staged=True, bodies=True) as stand, _party(stand, crowd, HOUSE) as party:
        (witness,) = stand.seat(1, keep=True)
        stand.warm_up(PERFORMERS, RATE)
        before = {name: cpu_seconds(process) for name, process in stand.nodes.items()}
        began, party.speakers = time.time(), SPEAKERS
        stand.play([PERFORMERS] * round(plan.seconds * RATE), RATE)
        ended, party.speakers = time.time(), 0
        used = {name: cpu_seconds(stand.nodes[name]) - cpu for name, cpu in before.items()}
        stand.audience.read_for(SETTLE_S)
        seen = min(len(guest.audience_slots) for guest in party.guests)
    messages = [(at, records) for at, records in witness.take_decoded(began) if at < ended]
    theirs = list(party.guests[0].audience_slots)
    of_audience = np.concatenate([np.isin(records.slots, theirs) for _, records in messages])
    late, voices = latencies(messages), [s for ear in party.ears for s in ear.latencies]
    due = VenueSettings().audience_frames * (ended - began)
    yield at_least("full house: audience bodies that every guest has", seen, HOUSE)
    yield at_least(
        "full house: their frames delivered, of 20 a second, %", 100 * of_audience.sum() / due, 95
    )
    heard = 100 * len(voices) / (party.voices_sent * (HOUSE - 1))
    yield at_least("full house: voice packets delivered, %", heard, 99)
    for what, seconds in (
        ("performers' poses", late[~of_audience]),
        ("the audience's poses", late[of_audience]),
        ("voices", voices),
    ):
        for share in (50, 99):
            yield Check(f"full house: latency of {what}, p{share}, ms", _ms(seconds, share))
    for name, cpu in used.items():
        yield Check(f"full house: CPU of the {name} node, % of a core", 100 * cpu / (ended - began))


SCENARIOS: dict[str, Callable[[Crowd, Plan], Iterator[Check]]] = {
    "throttled": throttled,
    "house": house,
}


@contextlib.contextmanager
def _party(stand: Stand, crowd: Crowd, count: int) -> Iterator[Party]:
    """Ready once the first guest sees everyone's body."""

    def wait_until(ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_WITHIN_S
        stand.audience.read_until(lambda: ready() or time.monotonic() > deadline)
        if not ready():
            raise MocapError("the audience did not get in, or got no bodies")

    people = [
        Guest(stand.port, f"visitor {n}", view=guests.own_view(n), tolerance=PAGE_TOLERANCE)
        for n in range(count)
    ]
    for guest in people:
        stand.audience.add(guest)
    wait_until(lambda: all(guest.ticket for guest in people))
    party = Party(people, [Ear(stand.port, guest.ticket) for guest in people], crowd)
    for ear in party.ears:
        stand.audience.add(ear)
    with party.sending():
        wait_until(lambda: len(people[0].audience_slots) == count)
        yield party


def _saturate(
    stand: Stand, party: Party, client: Worker, kbits: float, seconds: float
) -> Iterator[Check]:
    """One unbroken performance: a warm-up, `seconds` without media, and as long with.

    The second part is the first one backward, since livelier motion would take more of the line.
    """

    def open_up() -> None:
        party.speakers, party.faces, party.voices_sent = SPEAKERS, FACES, 0

    client.start("listen", 0.1)
    stand.audience.read_until(client.done)
    client.result()
    whole = WARM_UP_S + 2 * seconds
    client.start("listen", whole + SETTLE_S)
    turn, cast = whole - seconds, [PERFORMERS] * round(whole * RATE)
    run = stand.play(cast, RATE, threading.Timer(turn, open_up).start, turn)
    party.speakers = party.faces = 0
    stand.audience.read_until(client.done)
    got: Received = client.result()

    edges = run.stamps[0] + WARM_UP_S + seconds * np.arange(3)
    quiet, loud = (_latencies(got.poses, *edges[n : n + 2]) for n in (0, 1))
    voices, pictures = (_latencies(each, edges[0], math.inf) for each in (got.voices, got.pictures))
    name, rate = f"{kbits:g} kbit/s:", kbits * 125
    times, totals = np.transpose(got.carried)
    used = np.diff(np.interp(edges, times, totals)) / (rate * seconds)
    media = SPEAKERS * guests.VOICE_BYTES_A_SECOND + FACES * guests.PICTURE_BYTES_A_SECOND
    yield at_least(f"{name} traffic offered, over the line's rate", used[0] + media / rate, 1)
    yield at_least(f"{name} events delivered, %", 100 * len(got.events) / run.events, 100)
    for share in (50, 99):
        before, during = _ms(quiet, share), _ms(loud, share)
        yield Check(f"{name} pose latency without media, p{share}, ms", before)
        yield at_most(f"{name} pose latency with media over that, p{share}", during / before, 2)
    yield Check(f"{name} poses delivered, %", 100 * len(loud) / (PERFORMERS * RATE * seconds))
    yield Check(f"{name} voice packets delivered, %", 100 * len(voices) / party.voices_sent)
    yield Check(f"{name} voice latency, p99, ms", _ms(voices, 99))
    yield Check(f"{name} pictures a second", len(pictures) / seconds)
    for when, share in zip(("without", "with"), used, strict=True):
        yield Check(f"{name} share of the line in use {when} media, %", 100 * share)


def _latencies(arrivals: list[tuple[float, float]], start: float, end: float) -> list[float]:
    return [came - captured for captured, came in arrivals if start <= captured < end]


def _ms(seconds: Floats | list[float], share: int) -> float:
    return 1e3 * float(np.percentile(seconds if len(seconds) else [NEVER_S], share))
