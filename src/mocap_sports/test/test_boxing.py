"""Boxing, with fists that move exactly as told, and on real shadow-boxers."""

import dataclasses

import numpy as np
import pytest
from pytest import approx

from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_sports import offline
from mocap_sports.boxing.game import Boxing
from mocap_sports.boxing.punches import sweep
from mocap_sports.boxing.settings import BoxingSettings
from mocap_sports.desk import Desk
from mocap_sports.match import Match
from mocap_sports.offline import Order
from mocap_sports.score import Scoreboard, Tally

SKULL_Z = 1.66
LOW, GUARD = (0.1, -0.25, 1.0), (0.22, -0.07, 1.6)
CHIN, FULL = (0.1, -0.1, SKULL_Z), (0.7, 0.0, SKULL_Z)
JAB = {0.5: CHIN, 0.6: FULL, 0.75: CHIN}


def boxer(name, right=None, left=LOW, sway=None, hz=120, seconds=1.2, apart=0.85):
    """`right` is that wrist's place at each time, and `sway` the whole body's to the left."""
    times = np.arange(round(seconds * hz)) / hz
    poses, keys = Poses.t_pose(len(times)), right or {0: left}
    path = [np.interp(times, list(keys), axis) for axis in np.transpose(list(keys.values()))]
    for side, wrist in (("right", np.transpose(path)), ("left", np.multiply(left, (1, -1, 1)))):
        poses.position(f"{side}_hand")[:] = wrist
        poses.position(f"{side}_lower_arm")[:] = wrist - np.array(
            [0.26, 0, 0] if right else [0, 0, 0.26]
        )
    if sway:
        poses.positions[..., 1] += np.interp(times, list(sway), list(sway.values()))[:, None]
    # Ada stands at one spawn point, and anyone else at the other.
    side = -1 if name == "Ada" else 1
    return Motion(name, times, Placement((side * apart / 2, 0, 0), 90 + 90 * side).apply(poses))


def landed(*motions, orders=(), board=None, **chosen):
    events = offline.play("boxing", motions, BoxingSettings(**chosen), orders, board)
    return [event for event in events if event.kind in ("hit", "block")]


def kinds(*motions, **chosen):
    return [event.kind for event in landed(*motions, **chosen)]


def test_the_sweep_agrees_with_fine_sampling():
    random = np.random.default_rng(0)
    start, end = random.normal(0, 0.4, (2, 500, 3))
    outside = np.linalg.norm(start, axis=1) > 0.3
    start, end, shares = start[outside], end[outside], np.linspace(0, 1, 2001)
    inside = np.linalg.norm(start + (end - start) * shares[:, None, None], axis=-1) < 0.3
    times, met = sweep(start, end, np.array(0.3)), inside.any(axis=0)
    assert 50 < met.sum() < 400
    assert ((times <= 1) == met).all()
    assert times[met] == approx(shares[inside.argmax(axis=0)][met], abs=0.001)


@pytest.mark.parametrize("hz", [30, 240])
def test_a_jab_scores_once(hz):
    board = Scoreboard()
    ada = boxer("Ada", JAB, hz=hz)
    (hit,) = landed(ada, boxer("Bo", hz=hz), board=board)
    assert (hit.kind, hit.performer, hit.details["opponent"]) == ("hit", "Ada", "Bo")
    assert (hit.details["hand"], hit.details["speed"]) == ("right", approx(6.08, abs=0.05))
    # The glove's centre is 0.19 m from the skull's, which is 0.405 m from the ring's.
    assert hit.details["position"] == approx([0.215, -0.02, SKULL_Z], abs=0.01)
    assert hit.time == approx(0.578, abs=0.01)
    assert board.tallies == {"Ada": Tally(1, 1)}


def test_a_hook_that_is_past_the_head_within_one_frame_at_30_hz_lands_once():
    wide, past = (0.76, -0.3, SKULL_Z), (0.76, 0.3, SKULL_Z)
    hook = {0: LOW, 0.4: wide, 15 / 30: wide, 16 / 30: past, 0.7: past, 0.8: wide}
    assert kinds(boxer("Ada", hook, hz=30), boxer("Bo", hz=30)) == ["hit"]


def test_a_fist_must_come_back_before_it_scores_again():
    shaking = {0.5: CHIN, 0.6: FULL, 0.62: (0.62, 0, SKULL_Z), 0.64: (0.8, 0, SKULL_Z), 0.8: CHIN}
    assert kinds(boxer("Ada", shaking), boxer("Bo")) == ["hit"]
    assert kinds(boxer("Ada", JAB | {0.85: FULL, 1: CHIN}), boxer("Bo")) == ["hit", "hit"]


def test_a_slow_or_a_short_punch_is_nothing():
    assert kinds(boxer("Ada", {0.2: CHIN, 0.9: FULL}), boxer("Bo")) == []
    assert kinds(boxer("Ada", JAB), boxer("Bo", apart=1.35)) == []


def test_a_guard_blocks_unless_it_is_lost():
    board, guarding = Scoreboard(), boxer("Bo", left=GUARD)
    assert kinds(boxer("Ada", JAB), guarding, board=board) == ["block"]
    assert board.tallies["Ada"] == Tally(0, 1)
    guarding.poses.confidences[:, 6:14] = 0
    assert kinds(boxer("Ada", JAB), guarding) == ["hit"]


def test_a_punch_is_judged_by_what_the_attacker_saw():
    pair = boxer("Ada", JAB), boxer("Bo", sway={0.4: 0, 0.5: 0.4})
    assert kinds(*pair, latency=0) == []
    assert kinds(*pair, latency=0.2) == ["hit"]
    assert kinds(*pair, latency=0, latencies={"Ada": "0.2"}) == ["hit"]
    assert kinds(*pair, latency=0, latencies={"Bo": "0.2"}) == []
    with pytest.raises(MocapError, match=r"latencies: Ada: must be at most 0\.5"):
        settings.load(BoxingSettings, {"latencies": {"Ada": "200"}})


def test_a_punch_that_arrives_late_meets_the_head_where_it_was(mime):
    ada = [(f.origin.stamp_ns + NANOSECONDS * 0.4, f) for f in mime.frames(boxer("Ada", JAB))]
    bo = [(f.origin.stamp_ns, f) for f in mime.frames(boxer("Bo", sway={0.62: 0, 0.7: 0.4}))]
    match = Match(Boxing(BoxingSettings(latency=0), Scoreboard()))
    arrivals = sorted(ada + bo, key=lambda arrival: arrival[0])
    events = [event for now_ns, frame in arrivals for event in match.feed(frame, int(now_ns))]
    assert [event.time for event in events if event.kind == "hit"] == [approx(0.578, abs=0.01)]


def test_a_boxer_whose_frames_have_stopped_cannot_be_hit_and_then_the_clock_stops():
    jabs = {second + time: place for second in range(4) for time, place in JAB.items()}
    board, ada = Scoreboard(), boxer("Ada", jabs, hz=30, seconds=4)
    assert kinds(ada, boxer("Bo", seconds=0.9), board=board) == ["hit"]
    assert board.recall("bout")[-1] == 178


def test_rounds_rests_and_the_decision():
    jabs = {second + time: place for second in range(4) for time, place in JAB.items()}
    pair = boxer("Ada", jabs, hz=30, seconds=4.2), boxer("Bo", hz=30, seconds=4.2)
    short, board = BoxingSettings(rounds=2, round_seconds=1, rest_seconds=1), Scoreboard()
    events = [e for e in offline.play("boxing", pair, short, board=board) if e.kind != "punch"]
    assert [(round(e.time, 1), e.details.get("phase", e.kind)) for e in events] == [
        (0, "round"),
        (0.6, "hit"),
        (1, "rest"),
        (2, "round"),
        (2.6, "hit"),
        (3, "over"),
        (3, "decision"),
    ]
    assert (events[-1].performer, events[-1].details) == ("Ada", {"points": 2, "against": 0})
    assert (board.phase, board.tallies["Ada"]) == ((2, "over", 0), Tally(2, 2))

    board = Scoreboard()
    offline.play("boxing", pair, dataclasses.replace(short, rematch=True), board=board)
    assert (board.phase.round, board.tallies) == (1, {})


def test_the_same_two_resume_and_a_new_pair_or_a_reset_starts_again():
    board, ada = Scoreboard(), boxer("Ada", JAB, hz=30)
    for _ in range(2):
        landed(ada, boxer("Bo", hz=30), board=board)
    assert (board.tallies["Ada"].points, board.phase.name) == (2, "waiting")
    assert board.recall("bout") == [["Ada", "Bo"], 1, "round", 178]
    landed(ada, boxer("Bo", hz=30), board=board, orders=[Order(0.3, "reset")])
    assert (board.tallies["Ada"].points, board.recall("bout")[-1]) == (1, 180)
    landed(ada, boxer("Cy", hz=30), board=board)
    assert board.tallies == {"Ada": Tally(1, 1)}


def test_a_reset_while_both_are_away_starts_the_bout_again():
    board, pair = Scoreboard(), (boxer("Ada", JAB, hz=30), boxer("Bo", hz=30))
    short = {"rounds": 1, "round_seconds": 1, "board": board}
    landed(*pair, **short)
    assert board.phase.name == "over"
    game = Boxing(BoxingSettings(), board)
    Desk(game, Match(game), board).do("reset")
    assert board.phase == (0, "waiting", 0)
    assert kinds(*pair, **short) == ["hit"]
