"""Standing, stepping, crouching and jumping, by the procedural method."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Z
from mocap_core.poses import Poses

from . import scripts as s

perform = partial(s.perform, method="procedural")
T = s.ticks(6)
TRAVELLERS = ["stroll", "walk", "run", "back", "left", "right", "shuffle", "diagonal"]


@pytest.fixture(scope="module")
def did():
    sway = 0.07 * np.sin(2 * T)
    return perform(
        T,
        {
            "stand": s.trackers(T),
            "relax": s.trackers(T, z=-0.015 * s.ease(T, 0, 1)),
            "sway": s.trackers(T, x=sway, y=sway * np.cos(T)),
            "drift": s.trackers(T, x=0.1 * T),
            "stroll": s.walker(T, 0.6),
            "walk": s.walker(T, 1.3),
            "run": s.walker(T, 4.0),
            "back": s.walker(T, -0.9),
            "left": s.walker(T, left=0.5),
            "right": s.walker(T, left=-0.5),
            "shuffle": s.walker(T, left=1.4),
            "diagonal": s.walker(T, 0.6, -0.7),
            "halt": s.walker(T, 1.3, stop=2.5),
            "turn": s.trackers(T, yaw=np.pi * s.ease(T, 0.5, 2.5)),
            "dip": s.trackers(T, z=-0.08 * s.ease(T, 0.5, 2)),
            "crouch": s.trackers(T, x=0.2 * s.ease(T, 0.5, 2), z=-0.7 * s.ease(T, 0.5, 2)),
            "floor": s.trackers(
                T, z=-1.35 * s.ease(T, 0.5, 3), left=[0.3, 0.2, -0.1], right=[0.3, -0.2, -0.1]
            ),
            "tiptoe": s.trackers(T, z=0.06 * s.ease(T, 0.5, 1.5)),
            "jump": s.trackers(T, z=s.leap(T)),
            "long jump": s.trackers(T, x=1.2 * s.ease(T, 1.2, 2.4), z=s.leap(T)),
        },
    )


@pytest.mark.parametrize("name", ["stand", "relax"])
def test_someone_who_stands_has_straight_knees_and_flat_feet(did, name):
    motion = s.during(did[name], 3)
    assert s.knees(motion).max() < 15
    assert np.abs(s.heel_raise(motion)).max() < 2
    assert_allclose(s.soles(motion), 0, atol=0.002)


@pytest.mark.parametrize("name", ["stand", "sway", "dip", "crouch", "tiptoe"])
def test_feet_stay_put_while_the_weight_is_over_them(did, name):
    assert np.ptp(s.both(did[name], "toes"), axis=0).max() < 0.002


def test_a_step_comes_when_the_weight_leaves_the_feet_however_slowly(did):
    motion = did["drift"]
    assert s.steps(s.during(motion, 0, 1)).sum() == 0
    assert s.steps(motion).min() >= 1
    feet = s.both(motion, "foot")[..., 0].mean(axis=1)
    assert np.abs(motion.poses.position("hips")[:, 0] - feet).max() < 0.25


@pytest.mark.parametrize("name", TRAVELLERS)
def test_feet_take_turns_keep_up_and_do_not_slide(did, name):
    motion = s.during(did[name], 1.5)
    left, right = s.steps(motion)
    assert abs(left - right) <= 1
    assert 1.3 < (left + right) / 4.5 < 3.6
    assert (
        np.abs(s.both(motion, "foot") - motion.poses.position("hips")[:, None])[..., :2].max() < 0.7
    )
    assert (s.soles(motion) < 0.001).mean() > 0.15
    assert s.slip(motion).mean() < 0.03


def test_nothing_goes_through_the_floor(did):
    for name, motion in did.items():
        assert s.soles(motion).min() > -0.002, name
        assert motion.poses.positions[..., 2].min() > 0, name


def test_nothing_pops(did):
    # Sprinters' knees reach about 20 rad/s; a pop of 30 degrees in a frame is 31.
    for name, motion in did.items():
        assert s.fastest_turn(motion) < 25, name


def test_the_arc_grows_with_speed(did):
    stroll, walk, run = (s.soles(did[name]).max() for name in ("stroll", "walk", "run"))
    assert 0.02 < stroll < walk < 0.1 < run


def test_a_walk_keeps_a_foot_down_and_a_run_flies(did):
    assert s.soles(s.during(did["walk"], 2)).min(axis=1).max() < 0.01
    assert (s.soles(s.during(did["run"], 2)).min(axis=1) > 0.01).mean() > 0.2


def test_a_walking_foot_rolls_from_heel_to_toe(did):
    motion = s.during(did["walk"], 2)
    down, pitch = s.soles(motion)[:, 0] < 0.005, s.heel_raise(motion)[:, 0]
    landings, lifts = np.flatnonzero(down[1:] & ~down[:-1]), np.flatnonzero(down[:-1] & ~down[1:])
    stances = list(zip(landings + 1, lifts[lifts > landings[0]], strict=False))
    assert len(stances) >= 3
    for landing, lift in stances:
        assert pitch[landing] < -8
        assert (np.abs(pitch[landing:lift]) < 3).mean() > 0.2
        assert pitch[lift] > 25


def test_a_walking_knee_straightens_and_bends_in_every_stride(did):
    angles = s.knees(s.during(did["walk"], 2))
    assert (angles.min(axis=0) < 18).all()
    assert (angles.max(axis=0) > 50).all()


@pytest.mark.parametrize("name", [*TRAVELLERS, "turn"])
def test_legs_never_cross(did, name):
    assert s.foot_gap(did[name]).min() > 0.04


@pytest.mark.parametrize(("name", "leader"), [("left", 0), ("right", 1)])
def test_a_side_step_leads_with_the_near_foot_and_faces_front(did, name, leader):
    assert (s.soles(did[name]) > 0.01).argmax(axis=0).argmin() == leader
    assert np.abs(s.facing(did[name])).max() < 10


def test_a_walk_ends_with_the_feet_side_by_side(did):
    motion = s.during(did["halt"], 5)
    feet = s.both(motion, "foot")
    assert np.ptp(feet, axis=0).max() < 0.005
    assert abs(feet[-1, 0, 0] - feet[-1, 1, 0]) < 0.2
    assert s.knees(motion).max() < 15


def test_the_feet_step_round_in_a_turn(did):
    assert s.steps(did["turn"]).min() >= 1
    assert s.steps(did["turn"]).sum() >= 3
    for foot in ("left_foot", "right_foot"):
        assert s.facing(did["turn"], foot)[-1] == pytest.approx(180, abs=30)


def test_a_deep_crouch_is_on_the_toes_and_a_shallow_one_is_not(did):
    assert s.heel_raise(did["dip"])[-1].max() < 2
    assert s.heel_raise(did["crouch"])[-1].min() > 12
    assert s.knees(did["crouch"])[-1].min() > 110
    assert_allclose(s.both(did["crouch"], "toes")[-1, :, 2], s.BALL_HEIGHT, atol=0.002)


def test_a_head_above_standing_height_raises_the_heels(did):
    assert s.heel_raise(did["tiptoe"])[-1].min() > 20


@pytest.mark.parametrize("name", ["jump", "long jump"])
def test_a_jump_takes_both_feet_off_and_lands_them_under_the_body(did, name):
    top = s.during(did[name], 1.75, 1.85)
    assert s.soles(top).min() > 0.3
    assert s.heel_raise(top).min() > 20
    assert np.abs(s.both(top, "foot") - top.poses.position("hips")[:, None])[..., 0].max() < 0.3
    assert s.soles(s.during(did[name], 2.15, 2.25)).max() < 0.01
    end = s.during(did[name], 5)
    assert np.abs(s.both(end, "foot") - end.poses.position("hips")[:, None])[..., 0].max() < 0.2


def test_knees_are_hinges_that_bend_one_way(did):
    for name, motion in did.items():
        local = kinematics.to_local(motion.poses.rotations)
        turn = quat.to_rotvec(local[:, [rig.index(f"{side}_lower_leg") for side in rig.SIDES]])
        assert_allclose(turn[..., [0, 2]], 0, atol=1e-6, err_msg=name)
        assert 0 < turn[..., 1].min() <= turn[..., 1].max() < np.radians(160), name


def test_legs_fall_in_with_the_arms_whichever_swings_first():
    scripts = {}
    for sign in (1, -1):
        swing = sign * 0.2 * np.sin(2 * np.pi * 0.95 * T)[:, None] * [1, 0, 0]
        left, right = np.array([[0, 0.23, -0.62], [0, -0.23, -0.62]])
        scripts[sign] = s.walker(T, 1.3)
        scripts[sign].position("left_hand")[:] = scripts[sign].position("head") + left - swing
        scripts[sign].position("right_hand")[:] = scripts[sign].position("head") + right + swing
    for motion in perform(T, scripts).values():
        hands, feet = (
            np.diff(s.both(s.during(motion, 3), joint)[..., 0]) for joint in ("hand", "foot")
        )
        assert np.corrcoef(hands.T, feet.T)[0, 1] < -0.8


def terrain(points):
    """Three lanes along x: a slope up, a slope down, and stairs."""
    x, lane = points[..., 0], np.round(points[..., 1] / 10)
    return 3 + np.select(
        [lane == 0, lane == 1], [0.2 * x, -0.2 * x], 0.15 * np.floor(x / 0.4 + 0.5)
    )


def test_feet_are_planted_on_the_callers_ground():
    x = s.travel(T, 0.7)
    dip = 0.05 * s.ease(T, 0.5, 1)
    scripts = {
        lane: s.trackers(T, x, 10 * lane, 3 + rise * x - dip)
        for lane, rise in enumerate((0.2, -0.2, 0.15 / 0.4))
    }
    for lane, motion in perform(T, scripts, ground=terrain).items():
        toes = s.both(motion, "toes")
        ends = np.stack([toes - [0, 0, s.BALL_HEIGHT], s.heels(motion)])
        above = (ends[..., 2] - terrain(ends)).min(axis=0)
        still = s.speeds(motion, toes) < 0.001
        assert still.mean() > 0.3
        uphill = np.degrees(np.arctan((0.2, -0.2, 0)[lane]))
        planted = still & (np.abs(s.heel_raise(motion)[1:] + uphill) < 3)
        assert np.abs(above[1:][planted]).max() < 0.015
        # A toe that starts right under a riser may brush it for a frame.
        assert (above < -0.002).mean() <= (0.005 if lane == 2 else 0)
        assert s.fastest_turn(motion) < 25


def test_the_floor_setting_moves_the_ground():
    t = s.ticks(0.1)
    motion = perform(t, {"": s.trackers(t, z=-2)}, floor=-2)[""]
    assert_allclose(s.soles(motion), -2, atol=0.002)
    assert s.knees(motion).max() < 15


def test_the_gait_is_the_same_far_away_and_turned(did):
    turn, shift = quat.about(Z, 2.5), np.array([800.0, -500, 0])

    def moved(poses):
        positions = quat.rotate(turn, poses.positions) + shift
        return Poses(positions, quat.multiply(turn, poses.rotations), poses.confidences)

    scripts = {"halt": s.walker(T, 1.3, stop=2.5), "diagonal": s.walker(T, 0.6, -0.7)}
    for name, motion in perform(T, {k: moved(v) for k, v in scripts.items()}).items():
        assert_allclose(motion.poses.positions, moved(did[name].poses).positions, atol=1e-4)


@pytest.mark.parametrize("rate", [30, 120])
def test_the_gait_is_the_same_at_any_rate_with_uneven_stamps(did, rate):
    t = s.ticks(4, rate)
    t[1:] += np.random.default_rng(1).uniform(-0.4, 0.4, len(t) - 1) / rate
    scripts = {
        "walk": s.walker(t, 1.3),
        "left": s.walker(t, left=0.5),
        "jump": s.trackers(t, z=s.leap(t)),
    }
    for name, motion in perform(t, scripts).items():
        error = np.linalg.norm(motion.poses.positions - did[name].at(t).positions, axis=-1)
        # A step can only start on a frame, which shifts the whole walk by up to one.
        assert error[:, rig.index("left_upper_leg") :].mean() < 0.01 + 1.3 / min(rate, 60), name
        assert s.slip(motion).mean() < 0.03, name
