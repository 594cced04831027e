"""Holding, carrying, dropping and dribbling, and one ball between two players."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx

from mocap_core import rig
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_sports import offline
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball.body import body_of
from mocap_sports.basketball.carry import carried
from mocap_sports.basketball.game import Basketball
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard

HOLD, APART, HANGING = (0.3, -0.15, 1.1), (0.3, -0.4, 1.05), (0, -0.22, 0.88)
CHEST, THRUST = (0.2, -0.15, 1.3), (0.53, -0.15, 1.35)
READY = (0.35, -0.16, 1.25)


class Played:
    """The events, and where the first ball is after each of the first player's frames."""

    def __init__(self, mime, *motions, **settings):
        match = Match(Basketball(BasketballSettings(**settings), Scoreboard()))
        frames = [frame for motion in motions for frame in mime.frames(motion)]
        self.events, path = [], {}
        for frame in sorted(frames, key=lambda frame: frame.origin.stamp_ns):
            self.events += match.feed(frame, frame.origin.stamp_ns)
            match.wait(frame.origin.stamp_ns)
            self.balls = match.objects()
            path[frame.origin.stamp_ns] = self.balls[0].position
        self.path = np.array(list(path.values()))
        self.story = [(event.kind, event.performer) for event in self.events]
        self.kinds = [event.kind for event in self.events]

    def longest_stride(self):
        return np.linalg.norm(np.diff(self.path, axis=0), axis=1).max()


def ball_in(pose, side=1):
    return np.array(carried(body_of(pose, ArenaFrame((0, 0, 0), 0)), side))


def passing(mime, seconds=2.0):
    return mime.acting([0, 0.5, 0.6, seconds], [CHEST, CHEST, THRUST, THRUST])


def waiting(mime, position, hands=READY, seconds=2.0):
    return mime.placed(mime.acting([0, seconds], [hands] * 2, name="Bo"), position, 180)


def dribbling(mime):
    up, down = (0.3, -0.3, 1.2), (0.25, -0.3, 0.96)
    keys = [0, 0.2, 0.35, 0.9, 1.05, 1.6]
    return mime.acting(keys, [up, up, down, up, down, up], [HANGING] * 6)


def test_a_held_ball_is_between_the_hands(mime):
    assert ball_in(mime.shot().poses[0]) == approx([0.37, 0, 1.1], abs=0.04)


def test_with_a_hand_lost_the_ball_goes_to_the_other_and_with_both_to_the_chest():
    pose = Poses.t_pose()
    pose.confidence("right_hand")[...] = rig.LOST
    assert_allclose(ball_in(pose), [0, 0.81, 1.29], atol=0.01)
    pose.confidence("left_hand")[...] = rig.LOST
    assert_allclose(ball_in(pose), [0.26, 0, 1.18], atol=0.01)


def test_a_walker_has_the_ball_at_one_hand_and_clear_of_the_body(mime, data):
    (walk,) = read_motions(data / "cmu/bvh/35_01.bvh")
    played = Played(mime, walk)
    assert np.linalg.norm(played.path - walk.poses.position("right_hand"), axis=1).max() < 0.22
    assert np.linalg.norm(played.path - walk.poses.position("hips"), axis=1).min() > 0.2
    assert played.longest_stride() < 0.05


def test_hands_that_part_low_drop_the_ball_once_and_it_comes_back(mime):
    played = Played(mime, mime.acting([0, 0.3, 0.5, 4], [HOLD, HOLD, APART, APART]))
    assert played.kinds == ["drop"]
    assert played.path[:, 2].min() < 0.2
    assert math.dist(played.path[-1], APART) < 0.25
    assert played.longest_stride() < 0.2


@pytest.mark.parametrize(("tilt", "kinds"), [(0, []), (40, []), (50, ["drop"])])
def test_a_palm_within_45_degrees_of_up_carries_the_ball(mime, tilt, kinds):
    motion = mime.acting([0, 0.3, 0.5, 1.2], [HOLD, HOLD, APART, APART], palm=[tilt] * 4)
    played = Played(mime, motion)
    assert played.kinds == kinds
    assert (played.path[-1, 2] > APART[2]) == (not kinds)


def test_a_dribbled_ball_meets_the_floor_and_comes_back_to_the_hand(mime):
    played = Played(mime, dribbling(mime))
    assert [(event.kind, event.details["hand"]) for event in played.events] == [
        ("dribble", "right")
    ] * 2
    low = played.path[:, 2] < 0.3
    assert np.count_nonzero(low[1:] & ~low[:-1]) == 2
    assert played.path[26, 2] > 0.9
    assert played.longest_stride() < 0.25


@pytest.mark.parametrize(
    ("clip", "hands", "frames"),
    [("06_04", "left " * 3, [90, 198, 301]), ("06_14", "right left", [23, 96])],
)
def test_recorded_dribbles_are_found_with_their_hand(data, clip, hands, frames):
    events = offline.play("basketball", read_motions(data / f"cmu/bvh/{clip}.bvh.xz"))
    dribbles = [event for event in events if event.kind == "dribble"]
    assert [event.details["hand"] for event in dribbles] == hands.split()
    assert [event.time for event in dribbles] == approx(np.array(frames) / 120, abs=0.08)


def test_a_recorded_pass_is_no_shot(data):
    file = data / "ballplay/bvh/pass-004_016_pass_001.bvh"
    (event,) = offline.play("basketball", read_motions(file))
    assert (event.kind, event.time) == ("pass", approx(19 / 60, abs=0.05))


def test_a_pass_finds_a_player_who_is_a_little_to_the_side(mime):
    played = Played(mime, passing(mime), waiting(mime, (3.5, 0.8, 0)), ball="shared")
    assert played.story == [("pass", "Ada"), ("catch", "Bo")]
    assert played.events[1].details["from"] == "Ada"
    assert [ball.id for ball in played.balls] == ["ball"]
    assert played.path[-1] == approx([3.08, 0.8, 1.27], abs=0.05)
    assert played.longest_stride() < 0.3


def test_hanging_hands_catch_nothing_and_a_loose_ball_goes_to_the_nearest(mime):
    bo = waiting(mime, (3.5, 0, 0), HANGING, seconds=4.5)
    played = Played(mime, passing(mime, 4.5), bo, ball="shared")
    assert played.story == [("pass", "Ada"), ("inbound", "Bo")]
    assert math.dist(played.path[-1], (3.5, 0, 0.9)) < 0.5


@pytest.mark.parametrize("ball", ["each", "shared"])
def test_a_lone_player_gets_a_pass_back(mime, ball):
    played = Played(mime, passing(mime, 2.5), ball=ball)
    assert played.kinds == ["pass"]
    assert played.path[:, 0].max() > 4
    assert math.dist(played.path[-1], THRUST) < 0.2


def test_a_short_shot_is_a_miss_and_then_a_rebound(mime):
    shot = mime.shot(1.6, hz=30, seconds=2.6)
    alone = Played(mime, shot).path
    x = alone[np.flatnonzero((alone[1:, 2] < 1.3) & (alone[:-1, 2] > 1.3))[0], 0]
    played = Played(mime, shot, waiting(mime, (x + 0.5, 0, 0), seconds=2.6), ball="shared")
    assert played.story == [("shot", "Ada"), ("miss", "Ada"), ("rebound", "Bo")]
    assert played.events[1].time == approx(played.events[2].time, abs=0.01)


def test_after_a_basket_the_next_player_has_the_ball(mime):
    bo = waiting(mime, (0, 2, 0), seconds=4.2)
    played = Played(mime, mime.shot(hz=30, seconds=4.2), bo, ball="shared", assist=1)
    assert played.story == [("shot", "Ada"), ("basket", "Ada"), ("inbound", "Bo")]


@pytest.mark.parametrize("guarded", [False, True])
def test_a_swipe_steals_a_dribbled_ball_but_not_one_in_both_hands(mime, guarded):
    ada = mime.acting([0, 1.6], [HOLD] * 2) if guarded else dribbling(mime)
    swipe = [HANGING, HANGING, (0.45, -0.15, 1.15), HANGING]
    bo = mime.acting([0, 0.7, 0.85, 1.6], swipe, [HANGING] * 4, name="Bo")
    bo = mime.placed(bo, (0.85, -0.15 if guarded else -0.45, 0), 180)
    played = Played(mime, ada, bo, ball="shared")
    assert played.story == ([] if guarded else [("dribble", "Ada"), ("steal", "Bo")])


def test_the_ball_of_someone_who_leaves_goes_to_another(mime):
    ada, bo = mime.acting([0, 0.2], [HOLD] * 2), waiting(mime, (3, 0, 0), seconds=3.2)
    assert Played(mime, ada, bo, ball="shared").story == [("inbound", "Bo")]


def test_crossed_forearms_overhead_ask_once_for_the_spot(mime):
    def asked(seconds, **settings):
        crossed = (0.12, 0.08, 1.8)
        motion = mime.acting([0, 1, 1 + seconds], [HANGING, crossed, crossed])
        events = Played(mime, mime.placed(motion, (-2, 3, 0), 140), **settings).events
        return [event.details for event in events if event.kind == "recentre"]

    assert asked(0.5) == []
    assert asked(2.5) == [{"source": "Ada", "id": "0", "position": [0, 0, 0], "yaw": 0}]
    (corner,) = asked(1.2, position=(1, 1, 0), yaw=90, spot=(0, 6.7))
    assert (corner["position"], corner["yaw"]) == ([-5.7, 1, 0], 0)


def test_an_operator_can_recentre_players_who_then_get_room(mime):
    ada, bo = mime.acting([0, 0.5], [HOLD] * 2), waiting(mime, (3, 0, 0), seconds=0.5)
    events = offline.play("basketball", [ada, bo], orders=[offline.Order(0.2, "recentre")])
    places = [event.details["position"] for event in events if event.kind == "recentre"]
    assert places == [[0, 0, 0], [0, 1, 0]]
