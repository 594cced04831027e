"""Shots, mimed and recorded, through the whole game."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.placement import Placement
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings


def play(*motions, **settings):
    return offline.play("basketball", motions, BasketballSettings(**settings))


def shots(*motions, **settings):
    return [event for event in play(*motions, **settings) if event.kind == "shot"]


def placed(motion, position, yaw=0):
    return Motion(motion.performer, motion.times, Placement(position, yaw).apply(motion.poses))


@pytest.mark.parametrize("hz", [30, 50, 120, 240])
@pytest.mark.parametrize("hand", rig.SIDES)
def test_the_ball_takes_the_push_times_the_gain(mime, hand, hz):
    (shot,) = shots(mime.shot(2.0, degrees=55, hand=hand, hz=hz, seconds=2.5), gain=3)
    assert shot.details["hand"] == hand
    assert shot.time == approx(mime.PUSH_AT + 0.15, abs=0.04)
    assert_allclose(shot.details["velocity"], [3.441, 0, 4.915], atol=0.01)
    assert shot.details["assist"] == 0


def test_harder_goes_further_and_crooked_goes_wide(mime):
    soft, good, hard, crooked = (
        play(mime.shot(speed, aside=aside, seconds=1.5))[1]
        for speed, aside in [(1.9, 0), (2.1, 0), (2.4, 0), (2.1, 10)]
    )
    assert good.kind == "basket"
    assert soft.kind == hard.kind == crooked.kind == "miss"
    assert soft.details["long"] < 0 < hard.details["long"]
    assert crooked.details["left"] > 0.5


def test_assist_blends_toward_a_shot_that_scores(mime):
    poor = mime.shot(1.5, aside=15, seconds=1.5)
    own, half, ideal = (play(poor, assist=assist) for assist in (0, 0.5, 1))
    velocities = np.array([events[0].details["velocity"] for events in (own, half, ideal)])
    assert_allclose(velocities[1], velocities[::2].mean(axis=0), atol=0.002)
    assert own[1].kind == "miss"
    assert ideal[1].details == {"attempt": 1, "style": "swish", "points": 2, "total": 2}


def test_the_court_can_lie_anywhere(mime):
    motion = mime.shot(2.2, aside=2, seconds=1.5)
    home = play(motion)
    away = play(placed(motion, (1, 2, 0), 90), position=(1, 6.225, 0), yaw=90)
    assert away[1].details == approx(home[1].details, abs=0.002)
    assert away[1].time == approx(home[1].time)


def test_a_jump_shot_is_worth_what_its_takeoff_was(mime):
    motion = placed(mime.shot(seconds=1.5), (-2.8, 0, 0))
    assert play(motion, assist=1)[1].details["points"] == 3
    assert play(placed(motion, (0.2, 0, 0)), assist=1)[1].details["points"] == 2
    airborne = np.interp(motion.times, [0.5, 0.6, 0.9], [0, 0, 1])[:, None, None]
    motion.poses.positions[:] += airborne * (0.3, 0, 0.8)
    assert play(motion, assist=1)[1].details["points"] == 3


@pytest.mark.parametrize(
    ("right", "left"),
    [
        ([(0.1, -0.3, 1.7), (0.1, -0.5, 1.85), (0.1, -0.3, 1.7)], [(0, 0.22, 0.9)] * 3),
        ([(0.2, -0.15, 1.4), (0.54, -0.15, 1.42), (0.54, -0.15, 1.42)], None),
        ([(0.2, -0.15, 1.7), (0.3, -0.3, 1.2), (0, -0.25, 0.9)], None),
        ([(0.15, -0.4, 1.55), (0.35, -0.4, 1.9), (0.35, -0.4, 1.9)], None),
    ],
    ids=["wave", "chest pass", "lowering", "cheer"],
)
def test_other_gestures_do_not_shoot(mime, right, left):
    times = np.arange(180) / 120
    right = mime.path(times, [0.5, 0.65, 0.8], right)
    left = mime.path(times, [0.5, 0.65, 0.8], left) if left else right * (1, -1, 1)
    assert shots(mime.moving(times, left, right)) == []


def test_a_slow_stretch_a_glitch_and_a_lost_hand_do_not_shoot(mime):
    glitch = mime.shot(speed=100, seconds=1.5)
    glitch.poses.positions[glitch.times > mime.PUSH_AT] += (2, 0, 2)
    lost = mime.losing(mime.shot(seconds=1.5), ["left_hand"])
    assert play(mime.shot(speed=0.5, seconds=2), glitch, lost) == []


def test_a_player_without_legs_is_judged_by_their_hips(mime):
    legs = [joint for joint in rig.JOINTS if joint.endswith(("leg", "foot", "toes"))]
    (shot,) = shots(mime.losing(placed(mime.shot(seconds=1.5), (-3, 0, 0)), legs))
    assert shot.details["value"] == 3


def test_only_the_named_play_and_namesakes_are_told_apart(mime):
    ada, bo = mime.shot(seconds=1.5), mime.shot(seconds=1.5, name="Bo")
    assert [shot.performer for shot in shots(ada, bo, ada)] == ["Ada", "Ada 2", "Bo"]
    assert [shot.performer for shot in shots(ada, bo, players=("Bo",))] == ["Bo"]
    with pytest.raises(MocapError, match="unknown player 'Bo'"):
        play(ada, players=("Bo",))


@pytest.mark.parametrize("hz", [30, 120, 240])
@pytest.mark.parametrize(("clip", "labelled_frame"), [("06_14", 280), ("06_15", 341)])
def test_a_recorded_shot_is_found_once_and_on_time(data, clip, labelled_frame, hz):
    (motion,) = read_motions(data / f"cmu/bvh/{clip}.bvh.xz")
    times = np.arange(0, motion.duration, 1 / hz)
    (shot,) = shots(Motion(clip, times, motion.at(times)))
    assert shot.time == approx(labelled_frame / 120, abs=0.06)
    assert shot.details["hand"] == "right"
    assert 6 < shot.details["speed"] < 10
    assert 35 < shot.details["release_angle"] < 60


@pytest.mark.parametrize("clip", ["06_02", "06_04", "06_08", "06_12", "07_01", "09_01", "35_01"])
def test_dribbling_walking_and_running_do_not_shoot(data, clip):
    (file,) = (data / "cmu/bvh").glob(f"{clip}.*")
    assert shots(*read_motions(file)) == []
