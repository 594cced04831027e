"""Football, on real kicks and on a foot that moves exactly as told."""

import csv
import dataclasses

import numpy as np
import pytest
from pytest import approx

from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_sports import offline
from mocap_sports.football import BALL, Football, FootballSettings
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard, Tally


def kicking(speed=10.0, foot="right", hz=120, height=0.08):
    """The foot swings forward, fastest at 1 s."""
    times = np.arange(2 * hz) / hz
    poses = Poses.t_pose(len(times))
    poses.position(f"{foot}_foot")[:, 0] = 0.5 * np.tanh((times - 1) * speed / 0.5)
    poses.position(f"{foot}_foot")[:, 2] = height
    return Motion("Ada", times, poses)


def kinds(motion, **settings):
    return [each.kind for each in offline.play("football", [motion], FootballSettings(**settings))]


def test_every_labelled_kick_is_found_once_within_50_ms_at_any_rate(data):
    with (data / "cmu/events.tsv").open() as file:
        labels = [row for row in csv.DictReader(file, delimiter="\t") if row["event"] == "kick"]
    assert len(labels) == 5
    for label in labels:
        (motion,) = offline.read(data / f"cmu/bvh/{label['clip']}.daz.bvh.xz")
        for part in (slice(None), slice(None, None, 4)):
            thinned = Motion("Ada", motion.times[part], motion.poses[part])
            (kick,) = (each for each in offline.play("football", [thinned]) if each.kind == "kick")
            assert kick.time == approx(int(label["frame"]) / 120, abs=0.05)
            assert kick.details["foot"] == "right"


@pytest.mark.parametrize("clip", ["07_01.bvh", "09_01.bvh"], ids=["walk", "run"])
def test_walking_and_running_dribble_and_keep_the_ball_near(data, mime, clip):
    (motion,) = offline.read(data / "cmu/bvh" / clip)
    match, events = Match(Football(FootballSettings(), Scoreboard())), []
    for frame in mime.frames(motion):
        events += match.feed(frame, frame.origin.stamp_ns)
        (ball,) = match.objects()
        assert np.linalg.norm((ball.position - frame.poses[0].position("hips"))[:2]) < 1
        assert ball.position[2] == approx(BALL.radius, abs=0.01)
    assert {event.kind for event in events} == {"dribble"}
    assert {event.details["foot"] for event in events} == {"left", "right"}


@pytest.mark.parametrize("hz", [30, 240])
@pytest.mark.parametrize("foot", ["left", "right"])
def test_a_straight_kick_scores_once(foot, hz):
    board = Scoreboard()
    kick, goal = offline.play("football", [kicking(foot=foot, hz=hz)], board=board)
    assert (kick.kind, kick.details["foot"], goal.kind) == ("kick", foot, "goal")
    assert kick.time == approx(1, abs=0.02)
    assert kick.details["speed"] == approx(15, rel=0.15)
    assert board.tallies == {"Ada": Tally(points=1, attempts=1)}


def test_a_kick_can_go_wide_or_over_and_the_pitch_can_be_turned():
    turned = dataclasses.replace(kicking(), poses=Placement(yaw_degrees=90).apply(kicking().poses))
    assert kinds(turned) == ["kick"]
    assert kinds(turned, position=(0, 11, 0), yaw=90) == ["kick", "goal"]
    assert kinds(kicking(speed=19)) == ["kick"]


def test_a_slow_a_high_a_backward_or_a_lost_foot_does_not_kick():
    assert kinds(kicking(speed=3)) == ["dribble"]
    assert kinds(kicking(height=1)) == []
    assert kinds(kicking(speed=-10)) == []
    motion = kicking()
    assert kinds(dataclasses.replace(motion, poses=motion.poses.only(["hips"]))) == []


def test_a_tracker_that_jumps_does_not_kick():
    motion = kicking(speed=0)
    motion.poses.position("right_foot")[120:, 0] += 1.5
    assert kinds(motion) == []


def test_hips_that_are_lost_for_a_moment_do_not_make_a_touch_a_kick():
    motion = kicking(speed=3)
    motion.poses.position("hips")[100:130] = (-0.3, 0, 0.9)
    motion.poses.confidence("hips")[100:130] = 0
    assert "kick" not in kinds(motion)
