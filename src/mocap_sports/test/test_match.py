"""Time: replay speed, several sources, loops, rewinds and silence."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from mocap_core.frames import AUDIENCE, NANOSECONDS
from mocap_core.motion_files import read_motions
from mocap_sports.basketball.game import Basketball
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard, Tally


class Show:
    """Does what the node does: feeds frames as they arrive, and waits and draws between."""

    def __init__(self, arrivals, overtime=0.0, **settings):
        self.score = Scoreboard()
        match = Match(Basketball(BasketballSettings(**settings), self.score))
        self.events, self.drawn = [], []
        ticks = np.arange(0.001, max(time for time, _ in arrivals) + overtime, 1 / 20)
        for time, frame in sorted([*arrivals, *((t, None) for t in ticks)], key=lambda a: a[0]):
            now_ns = round(time * NANOSECONDS)
            self.events += match.feed(frame, now_ns) if frame else match.wait(now_ns)
            if not frame:
                self.drawn.append({ball.id: ball.position for ball in match.objects()})

    def of(self, performer):
        return [event for event in self.events if event.performer == performer]

    def kinds(self, performer="Ada"):
        return [event.kind for event in self.of(performer)]

    def path(self, performer="Ada"):
        ball = f"{performer}/0"
        return np.array([drawn[ball] for drawn in self.drawn if ball in drawn])


def arriving(frames, start=0.0, speed=1.0):
    first_ns = frames[0].origin.stamp_ns
    return [(start + (f.origin.stamp_ns - first_ns) / NANOSECONDS / speed, f) for f in frames]


def looping(mime, motion, loops, period):
    return [f for n in range(loops) for f in mime.frames(motion, 100 + n * period, epoch=n)]


@pytest.fixture(scope="module")
def ada(mime):
    return mime.frames(mime.shot(2.1, hz=30), start=100)


@pytest.fixture(scope="module")
def bo(mime):
    return mime.frames(mime.shot(2.3, hz=240, hand="left", name="Bo"), start=100.013)


@pytest.fixture(scope="module")
def together(ada, bo):
    return Show(arriving(ada) + arriving(bo, 0.013))


@pytest.mark.parametrize("speed", [0.15, 20])
def test_any_replay_speed_gives_the_same_events(ada, bo, together, speed):
    replay = Show(arriving(ada, speed=speed) + arriving(bo, 0.013 / speed, speed))
    assert replay.events == together.events
    assert together.kinds("Ada") == ["shot", "basket"]
    assert together.kinds("Bo") == ["shot", "miss"]


def test_a_source_within_the_window_is_put_back_in_order(ada, bo, together):
    first, second = (event.performer for event in together.events[:2])
    frames = {"Ada": ada, "Bo": bo}
    assert Show(arriving(frames[first], 0.07) + arriving(frames[second])).events == together.events


def test_a_source_far_behind_loses_nothing(ada, bo, together):
    show = Show(arriving(ada, 0.8) + arriving(bo), overtime=1)
    assert (show.of("Ada"), show.of("Bo")) == (together.of("Ada"), together.of("Bo"))


@pytest.mark.parametrize("start", [3.0, 1e9])
def test_a_source_on_another_clock_disturbs_nobody(mime, ada, together, start):
    other = mime.frames(mime.shot(hz=60, seconds=1.5, name="Cy"), start)
    show = Show(arriving(ada) + arriving(other, 0.5), overtime=1)
    assert show.of("Ada") == together.of("Ada")
    assert show.of("Cy")[0].time == approx(start + 1.15, abs=0.04)


def test_repeated_frames_and_other_rigs_are_ignored(ada, together):
    native = [replace(f, rig="xsens", ids=("1",), poses=f.poses[:, :5]) for f in ada]
    show = Show(arriving(ada) + arriving(ada, 0.05) + arriving(native))
    assert show.events == together.of("Ada")


def test_the_ball_starts_in_the_hands_flies_and_comes_back_without_a_jump(mime):
    path = Show(arriving(mime.frames(mime.shot(2.1, hz=60, seconds=4.5)))).path()
    assert path[0] == approx([0.37, 0, 1.1], abs=0.05)
    assert path[:, 2].max() > 3.4
    assert path[-1] == approx(path[0])
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.7


def test_the_ball_flies_on_when_all_frames_stop_and_then_goes(ada, together):
    show = Show(arriving(ada[:40]), overtime=4)
    assert show.events == together.of("Ada")
    assert np.linalg.norm(np.diff(show.path(), axis=0), axis=1).max() < 0.5
    assert show.drawn[-1] == {}
    assert show.score.tallies == {"Ada": Tally(points=2, attempts=1)}


def test_someone_who_leaves_without_shooting_leaves_no_trace(ada):
    assert Show(arriving(ada[:9])).score.tallies == {"Ada": Tally()}
    show = Show(arriving(ada[:9]), overtime=2.5)
    assert (show.score.tallies, show.drawn[-1]) == ({}, {})


def test_a_pause_changes_no_event_and_does_not_hasten_the_next_shot(mime):
    once = mime.shot(2.1, hz=30, seconds=2.2)
    eager = mime.frames(once) + mime.frames(once, start=2.2)[20:]
    # The second push comes 1.5 s after the first, which misses and is still in the air.
    eager[66:] = [
        replace(f, origin=f.origin._replace(stamp_ns=f.origin.stamp_ns - 666_666_667))
        for f in eager[66:]
    ]
    straight = Show(arriving(eager), overtime=3, gain=5)
    paused = Show(arriving(eager[:40]) + arriving(eager[40:], start=3.2), overtime=3, gain=5)
    assert straight.kinds() == ["shot", "miss"]
    assert paused.events == straight.events


@pytest.mark.parametrize(
    "restart", [{"start": 101.5, "epoch": 1}, {"start": 100}], ids=["loop", "rewind"]
)
def test_a_restart_leaves_the_ball_in_flight_and_others_alone(mime, ada, bo, together, restart):
    again = mime.frames(mime.shot(2.1, hz=30), **restart)
    show = Show(arriving(ada[:45]) + arriving(again, 1.5) + arriving(bo, 0.013))
    assert show.kinds("Ada") == ["shot", "basket", "shot", "basket"]
    assert show.of("Ada")[:2] == together.of("Ada")
    assert show.of("Bo") == together.of("Bo")


@pytest.mark.parametrize("change", [{"epoch": 1}, {"start": 0.6}], ids=["epoch", "gap"])
def test_a_jump_between_two_poses_is_not_a_push(mime, change):
    motion = mime.shot(hz=30, seconds=1.6)
    frames = mime.frames(motion)[:30] + mime.frames(motion, **change)[35:]
    assert Show(arriving(frames)).events == []


def test_the_clock_of_arrivals_may_go_backward_too(ada):
    match = Match(Basketball(BasketballSettings(), Scoreboard()))
    events = [event for frame in ada[:40] for event in match.feed(frame, frame.origin.stamp_ns)]
    events += [event for tick in range(100) for event in match.wait(tick * NANOSECONDS // 20)]
    assert [event.kind for event in events] == ["shot", "basket"]
    assert match.objects() == []


@pytest.mark.parametrize("assist", [0, 0.9])
def test_a_looping_recording_shoots_the_same_shot_once_each_loop(mime, data, assist):
    (motion,) = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    period = motion.duration + 0.0113
    show = Show(arriving(looping(mime, motion, 3, period)), assist=assist)
    shots = [event for event in show.events if event.kind == "shot"]
    assert np.diff([shot.time for shot in shots]) == approx([period, period])
    assert len({tuple(shot.details["velocity"]) for shot in shots}) == 1
    high = show.path("06_14")[:, 2] > 2.5
    assert np.count_nonzero(high[1:] & ~high[:-1]) == 3


def test_the_ball_changes_hands_in_a_crossover_without_a_jump(mime, data):
    (motion,) = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    match, path = Match(Basketball(BasketballSettings(), Scoreboard())), []
    for frame in mime.frames(motion)[:260]:
        match.feed(frame, frame.origin.stamp_ns)
        path.append(match.objects()[0].position)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.07


@pytest.mark.parametrize("players", [[], ["Ada"]])
def test_one_of_the_audience_plays_only_if_named(ada, players):
    match = Match(Basketball(BasketballSettings(), Scoreboard()), players)
    for frame in ada[:10]:
        guest = replace(frame, origin=frame.origin._replace(source=AUDIENCE))
        match.feed(guest, frame.origin.stamp_ns)
    assert [player.name for player in match.players] == players
