"""Shots, mimed and recorded, through the whole game."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.training.scripted import scripted_shot


def play(*motions, **settings):
    return offline.play("basketball", motions, BasketballSettings(**settings))


def shots(*motions, **settings):
    return [event for event in play(*motions, **settings) if event.kind == "shot"]


@pytest.mark.parametrize("hz", [30, 50, 240])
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
    away = play(mime.placed(motion, (1, 2, 0), 90), position=(1, 6.225, 0), yaw=90)
    assert away[1].details == approx(home[1].details, abs=0.002)
    assert away[1].time == approx(home[1].time)


def test_a_jump_shot_is_worth_what_its_takeoff_was(mime):
    motion = mime.placed(mime.shot(seconds=1.5), (-2.8, 0, 0))
    assert play(motion, assist=1)[1].details["points"] == 3
    assert play(mime.placed(motion, (0.2, 0, 0)), assist=1)[1].details["points"] == 2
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
    (shot,) = shots(mime.losing(mime.placed(mime.shot(seconds=1.5), (-3, 0, 0)), legs))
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


@pytest.mark.parametrize("clip", ["07_01", "09_01", "35_17"])
def test_walking_and_running_neither_shoot_nor_dribble(data, clip):
    (file,) = (data / "cmu/bvh").glob(f"{clip}.*")
    assert {event.kind for event in play(*read_motions(file))} <= {"drop"}


def mirrored(motion):
    swapped = [
        rig.index(joint.replace("left", "@").replace("right", "left").replace("@", "right"))
        for joint in rig.JOINTS
    ]
    poses = motion.poses[:, swapped]
    positions, rotations = poses.positions * (1, -1, 1), poses.rotations * (-1, 1, -1, 1)
    return replace(motion, poses=replace(poses, positions=positions, rotations=rotations))


@pytest.mark.parametrize("detector", ["rule", "network"])
@pytest.mark.parametrize("size", [0.65, 1.2])
def test_a_left_hander_of_any_size_is_found_by_either_detector(data, size, detector):
    motion = mirrored(read_motions(data / "cmu/bvh/06_15.bvh.xz")[0])
    motion.poses.positions[:] *= size
    (shot,) = shots(motion, detector=detector)
    assert (shot.details["hand"], shot.details["style"]) == ("left", "jump")
    assert shot.time == approx(341 / 120, abs=0.1)


@pytest.mark.parametrize(
    ("clip", "hand"),
    [("layup-031_015_layup_001_001", "right"), ("turnlayup-034_015_layup_013_008", "left")],
)
def test_a_layup_leaves_the_hand_as_the_tracked_ball_did(data, clip, hand):
    (shot,) = shots(*read_motions(data / f"ballplay/bvh/{clip}.bvh"))
    ball = np.loadtxt(data / f"ballplay/bvh/{clip}.ball.csv", delimiter=",", skiprows=1)[:, 1:4]
    assert (shot.details["style"], shot.details["hand"]) == ("layup", hand)
    assert shot.time == approx(128 / 60, abs=0.06)
    assert shot.details["release_height"] == approx(ball[128, 1], abs=0.2)
    assert shot.details["speed"] == approx(np.linalg.norm(ball[129] - ball[127]) * 30, rel=0.3)


def test_most_styles_of_scripted_shot_are_found():
    random = np.random.default_rng(7)  # Training uses another seed
    found = 0
    for motion, release_s in (scripted_shot(random) for _ in range(12)):
        found += [shot.time for shot in shots(motion)] == [approx(release_s, abs=0.1)]
    assert found >= 11


@pytest.mark.parametrize(("flick", "backspin"), [(90, 15.7), (45, 7.85)])
def test_a_shot_from_one_palm_gets_its_backspin_from_the_flick(mime, flick, backspin):
    low, top, hanging = (0.2, -0.15, 1.55), (0.37, -0.15, 1.8), (0, -0.22, 0.88)
    keys, palm = [0, 0.5, 0.65, 1], [0, 0, 1.5 * flick, 1.5 * flick]
    motion = mime.acting(keys, [low, low, top, top], [hanging] * 4, palm, hz=120)
    (shot,) = shots(motion)
    assert shot.details["spin"] == approx([0, -backspin, 0], rel=0.15, abs=0.01)


def test_the_coach_is_told_how_the_body_moved_and_where_the_ball_comes_down(mime):
    motion = mime.shot(2.3, aside=20, seconds=1.5)
    motion.poses.position("right_lower_leg")[60:70] = (0.41, -0.09, 0.5)
    shot, miss = (event.details for event in play(motion))
    assert shot["knee_angle"] == approx(90, abs=1)
    assert 140 < shot["elbow_angle"] < 160
    assert (shot["release_angle"], shot["speed"]) == approx((55, 2.3 * 3.6), abs=0.01)
    assert shot["release_height"] == shot["position"][2]
    assert 40 < shot["entry_angle"] < 50
    # The forecast flies in long strides, and the ball in short ones.
    assert (shot["miss_long"], shot["miss_left"]) == approx((miss["long"], miss["left"]), abs=0.02)
    assert shot["landing"][2] == approx(3.048, abs=0.005)

    (weak,) = (event.details for event in shots(mime.shot(1.4, seconds=1.5)))
    assert (weak["entry_angle"], weak["landing"][2]) == approx((0, 0.12), abs=0.005)
    assert weak["miss_long"] < -2


@pytest.mark.parametrize("position", [(0.3, 0, 0), (5000, 0, 0), (4, 0, 30), (4, 0, -30)])
def test_a_shot_is_called_wherever_the_ring_is(mime, position):
    shot, call = play(mime.shot(hz=30, seconds=1.4), position=position, assist=1)
    assert shot.details["speed"] <= 32
    assert call.kind in ("basket", "miss")


def test_a_lost_leg_has_no_knee_angle(mime):
    motion = mime.shot(hz=30, seconds=1.5)
    (whole,) = shots(motion)
    legless = mime.losing(motion, ["right_lower_leg", "right_foot"])
    assert "knee_angle" not in shots(legless)[0].details
    motion.poses.positions[20], motion.poses.confidences[20] = (
        legless.poses.positions[20],
        legless.poses.confidences[20],
    )
    assert shots(motion)[0].details["knee_angle"] == whole.details["knee_angle"]
