"""`mocap bench relay`. docs/performance.md gives the method."""

import importlib.util
import math
import time
from collections.abc import Callable, Iterator

import numpy as np

from mocap_bringup.bench import baselines
from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.spectators import Spectator
from mocap_bringup.bench.stand import NEVER_S, Run, Stand, latencies
from mocap_core.errors import MocapError
from mocap_relay.protocol import TICKS_PER_SECOND

STALL_S = 8.0


def _steady(stand: Stand, avatars: int, rate: float, seconds: float) -> Run:
    stand.warm_up(avatars, rate)
    return stand.play([avatars] * round(seconds * rate), rate)


def size(crowd: Crowd, seconds: float) -> Iterator[Check]:
    for avatars in (100, 1):
        with Stand(crowd) as stand:
            (spectator,) = stand.seat(1, keep=True)
            start = stand.motion_time
            run = stand.play([avatars] * round(seconds * 60), 60)
        name = f"{avatars} avatar{'s' * (avatars > 1)}, 60 Hz"
        # Everything since connecting counts: the welcome, roster, bones and keyframes too.
        events = spectator.event_bytes
        yield at_most(
            f"{name}: bytes an avatar-frame", (spectator.bytes - events) / run.delivered[0], 40
        )
        if avatars == 1:
            continue
        yield at_least(f"{name}: delivered, %", run.percent, 99)
        errors = []
        for _, records in spectator.take_decoded(run.stamps[0]):
            frames = np.round((records.stamps / TICKS_PER_SECOND - run.stamps[0]) * 60)
            for frame in np.unique(frames[frames >= 0]):
                rows = frames == frame
                truth = crowd.at(start + frame / 60, avatars).positions[records.slots[rows]]
                errors.append(
                    np.linalg.norm(records.poses.positions[rows] - truth, axis=-1).max(-1)
                )
        worst = 100 * np.percentile(np.concatenate(errors), 99)
        yield at_most(f"{name}: worst joint's error, p99, cm", worst, 1)


def cost(crowd: Crowd, seconds: float) -> Iterator[Check]:
    if importlib.util.find_spec("foxglove") is None:
        raise MocapError("the comparison needs foxglove-sdk: pip install foxglove-sdk")
    avatars, spectators, name = 100, 200, "100 avatars, 200 spectators, 60 Hz"
    with Stand(crowd) as stand:
        (sample,) = stand.seat(1, keep=True)
        stand.seat(spectators - 1)
        run = _steady(stand, avatars, 60, seconds)
    ours = run.microseconds_each
    yield at_least(f"{name}: delivered, %", run.percent, 99)
    yield Check(f"{name}: CPU a delivered avatar-frame, µs", ours)

    poses = crowd.at(0, avatars)
    floats = poses.positions.tobytes() + poses.rotations.tobytes() + poses.confidences.tobytes()
    messages = sorted((message for _, message in sample.kept or ()), key=len)
    packed = messages[len(messages) // 2]

    def compare(
        server: type[baselines.BareSockets | baselines.Foxglove], payload: bytes, label: str
    ) -> tuple[float, list[Check]]:
        each, percent = baselines.measure(server, payload, spectators, seconds, 60)
        theirs = 1e6 * each / avatars
        return ours / theirs, [
            Check(f"  {label}: µs", theirs),
            Check(f"  {label}: delivered, %", percent),
        ]

    ratio, figures = compare(
        baselines.Foxglove, floats, "foxglove-sdk, the topic's arrays in one message"
    )
    yield from figures
    yield at_most(f"{name}: CPU against foxglove-sdk's", ratio, 0.5)
    ratio, figures = compare(baselines.Foxglove, packed, "foxglove-sdk, handed our encoded bytes")
    yield from figures
    yield Check(f"{name}: CPU against that", ratio)
    ratio, figures = compare(
        baselines.BareSockets, packed, "bare sockets, handed our encoded bytes"
    )
    yield figures[0]
    yield Check(f"{name}: CPU against the bare sockets'", ratio)


def audience(crowd: Crowd, seconds: float) -> Iterator[Check]:
    with Stand(crowd) as stand:
        stand.seat(990)
        watchers = stand.seat(10, keep=True)
        run = _steady(stand, 100, 30, seconds)
    name = "100 avatars, 1,000 spectators, 30 Hz"
    yield at_least(f"{name}: delivered, %", run.percent, 99)
    yield Check(f"{name}: relay's load, cores", run.cpu / seconds)
    late = np.concatenate([latencies(each.take_decoded(run.stamps[0])) for each in watchers])
    yield Check(f"{name}: latency, p99, ms", 1000 * float(np.percentile(late, 99)))


def cameras(crowd: Crowd, seconds: float) -> Iterator[Check]:
    """The worst case for sharing: each spectator has a view of their own, as the page sends."""
    with Stand(crowd) as stand:
        for number in range(200):
            view = {"position": [-5 - number // 50, number % 50, 2], "direction": [1, 0, 0]}
            stand.add(Spectator(stand.port, keep=not number, view=view, tolerance=0.004))
        run = _steady(stand, 100, 60, seconds)
    name = "100 avatars, 200 different cameras, 60 Hz"
    yield Check(f"{name}: frames sent, %", run.percent)
    yield Check(f"{name}: relay's load, cores", run.cpu / seconds)
    late = latencies(stand.spectators[0].take_decoded(run.stamps[0]))
    yield Check(f"{name}: latency, p99, ms", 1000 * float(np.percentile(late, 99)))


def cast(crowd: Crowd, seconds: float) -> Iterator[Check]:
    with Stand(crowd) as stand:
        stand.seat(20)
        few, many = (_steady(stand, avatars, 60, seconds) for avatars in (50, 500))
    name = "500 avatars, 20 spectators, 60 Hz"
    yield at_least(f"{name}: delivered, %", many.percent, 99)
    yield Check(f"{name}: relay's load, cores", many.cpu / seconds)
    ratio = many.microseconds_each / few.microseconds_each
    yield at_most(f"{name}: CPU an avatar-frame against 50 avatars'", ratio, 1)


def latency(crowd: Crowd, seconds: float) -> Iterator[Check]:
    with Stand(crowd, staged=True) as stand:
        spectators = stand.seat(20, keep=True)
        run = _steady(stand, 100, 60, seconds)
    late = 1000 * np.concatenate(
        [latencies(each.take_decoded(run.stamps[0])) for each in spectators]
    )
    name = "100 avatars through stage, 20 spectators"
    yield at_least(f"{name}: delivered, %", run.percent, 99)
    yield Check(f"{name}: capture to client, median, ms", float(np.median(late)))
    yield at_most(f"{name}: capture to client, p99, ms", np.percentile(late, 99), 20)
    overslept = 1000 * float(np.percentile(run.lateness, 99))
    yield Check("  of which the source itself woke late, p99, ms", overslept)


def budget(crowd: Crowd, seconds: float) -> Iterator[Check]:
    with Stand(crowd) as stand:
        stand.seat(1, budget=4000)
        run = stand.play([2] * round(seconds * 30), 30)
    name = "2 avatars, 30 Hz, a budget of 4 kB/s"
    yield at_most(f"{name}: frames skipped", max(run.published - run.delivered[0], 0), 0)
    yield at_most(f"{name}: kB/s", run.state_bytes[0] / seconds / 1000, 4)


def stall(crowd: Crowd, seconds: float) -> Iterator[Check]:
    memory: list[int] = []
    resumed = math.inf

    def stop_reading() -> None:
        nonlocal resumed
        stand.audience.read_for(1)
        stand.audience.remove(stalled)
        for wait in (0, STALL_S):
            stand.audience.read_for(wait)
            memory.append(stand.relay.memory_info().rss)
        resumed = time.time()
        stand.audience.add(stalled)

    with Stand(crowd) as stand:
        (stalled,) = stand.seat(1, keep=True)
        watcher, *_ = stand.seat(1, keep=True) + stand.seat(19)
        for _ in range(2):
            stand.warm_up(100, 60)
        run = stand.play([100] * round((STALL_S + 3) * 60), 60, stop_reading)
    after = stalled.take_decoded(resumed)
    ages = np.concatenate([resumed - records.stamps / TICKS_PER_SECOND for _, records in after])
    fresh = [
        arrived
        for arrived, records in after
        if records.stamps.max() / TICKS_PER_SECOND > resumed - 0.1
    ]
    name = f"A spectator stalls for {STALL_S:g} s"
    yield at_most(f"{name}: stale motion when it resumes, s", (ages > 0.1).sum() / 100 / 60, 0.5)
    yield at_most(
        f"{name}: back in the present after, s",
        min(fresh, default=NEVER_S + resumed) - resumed,
        0.5,
    )
    yield at_most(f"{name}: events lost", run.events - stalled.events, 0)
    yield at_most(f"{name}: growth of the relay's memory, MB", (memory[1] - memory[0]) / 1e6, 1)
    yield at_least(
        f"{name}: delivered to the others, %", 100 * run.delivered[1:].min() / run.published, 99
    )
    late = 1000 * latencies(watcher.take_decoded(run.stamps[0]))
    yield at_most(f"{name}: another's latency, p99, ms", np.percentile(late, 99), 20)


SCENARIOS: dict[str, Callable[[Crowd, float], Iterator[Check]]] = {
    scenario.__name__: scenario
    for scenario in (size, cost, audience, cameras, cast, latency, budget, stall)
}
