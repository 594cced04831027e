"""The torso and the arms, by the procedural method."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import X, Y

from . import scripts as s

T = s.ticks(5)
GLANCE = np.radians(65) * (s.ease(T, 1, 1.25) - s.ease(T, 1.65, 1.9))
HANGING, AHEAD = np.array([0.03, 0.23, -0.67]), np.array([0.4, 0.2, -0.2])


def reach_to(point):
    return (
        HANGING
        + (np.array(point) - HANGING) * s.ease(T, 0.5, 2)[:, None]
        + np.sin(np.pi * s.ease(T, 0.5, 2))[:, None] * [0.3, 0, 0]
    )


def wringing():
    poses = s.trackers(T, left=AHEAD)
    fingers_ahead = quat.from_euler("z", np.array([-np.pi / 2]))
    poses.rotation("left_hand")[:] = quat.multiply(quat.about(X, 2 * T), fingers_ahead)
    return poses


SCRIPTS = {
    "glance": s.trackers(T, look=GLANCE),
    "glance, no hands": s.lose(s.trackers(T, look=GLANCE), ..., "left_hand", "right_hand"),
    "look around": s.trackers(T, look=np.radians(60) * np.sin(1.5 * T)),
    "turn": s.trackers(T, yaw=np.pi / 2 * s.ease(T, 1, 1.8)),
    "turn, no hands": s.lose(
        s.trackers(T, yaw=np.pi / 3 * s.ease(T, 1, 1.3)), ..., "left_hand", "right_hand"
    ),
    "spin": s.trackers(T, yaw=s.travel(T, 5.0)),
    "high": s.trackers(T, left=reach_to([0.05, 0.2, 0.42])),
    "far": s.trackers(T, left=reach_to([1.5, 0.2, -0.2])),
    "across": s.trackers(T, left=reach_to([0.2, -0.2, -0.25])),
    "windmill": s.trackers(
        T, left=np.stack([0.42 * np.sin(3 * T), 0.33 + 0 * T, -0.16 - 0.42 * np.cos(3 * T)], -1)
    ),
    "wring": wringing(),
    "lost": s.lose(s.trackers(T, left=AHEAD), (T > 1) & (T < 3), "left_hand"),
    "flicker": s.lose(s.trackers(T, left=AHEAD), np.arange(len(T)) % 10 > 7, "left_hand"),
    "head only": s.lose(s.walker(T, 1.3), ..., "left_hand", "right_hand"),
    "head lost": s.lose(s.trackers(T, x=2), (T > 1) & (T < 3), "head"),
}


@pytest.fixture(scope="module")
def did():
    return s.perform(T, SCRIPTS, method="procedural")


def miss(did, name, joint="left_hand"):
    return np.linalg.norm(did[name].poses.position(joint) - SCRIPTS[name].position(joint), axis=-1)


def test_bodies_are_rigid_and_valid(did):
    for name, motion in did.items():
        assert motion.poses.is_valid(), name
        assert np.ptp(motion.poses.offsets(), axis=0).max() < 1e-9, name
        assert s.fastest_turn(motion) < 25, name


@pytest.mark.parametrize("name", ["glance", "spin", "high", "across", "windmill", "wring"])
def test_head_and_hands_are_on_their_trackers(did, name):
    poses, given = did[name].poses, SCRIPTS[name]
    for joint in rig.THREE_POINTS:
        assert miss(did, name, joint).max() < 0.003
        assert quat.angle_between(poses.rotation(joint), given.rotation(joint)).max() < 1e-6
    assert_allclose(poses.confidences, np.maximum(given.confidences, rig.INFERRED))


def test_a_hand_out_of_reach_is_pointed_at_and_marked_inferred(did):
    last = did["far"].poses[-1]
    arm = last.position("left_hand") - last.position("left_upper_arm")
    rest = SCRIPTS["far"].position("left_hand")[-1] - last.position("left_hand")
    assert arm @ rest / np.linalg.norm(arm) / np.linalg.norm(rest) > 0.999
    assert last.confidence("left_hand") == rig.INFERRED


@pytest.mark.parametrize("name", ["glance", "glance, no hands"])
def test_the_torso_ignores_a_glance(did, name):
    assert np.abs(s.facing(did[name])).max() < 5
    assert np.abs(s.facing(did[name], "upper_chest")).max() < 15


def test_glance_time_sets_what_counts_as_a_glance():
    script = {"": SCRIPTS["glance, no hands"][:120]}
    motion = s.perform(T[:120], script, method="procedural", glance_time=0)[""]
    assert s.facing(motion).max() > 15


def test_looking_around_moves_no_foot(did):
    assert np.ptp(s.both(did["look around"], "toes"), axis=0).max() < 0.002


@pytest.mark.parametrize(
    ("name", "degrees", "by"), [("turn", 90, 2.3), ("turn, no hands", 60, 3.5)]
)
def test_the_torso_follows_a_turn_smoothly(did, name, degrees, by):
    assert_allclose(s.facing(s.during(did[name], by)), degrees, atol=8)
    assert np.abs(np.diff(s.facing(did[name]), 2)).max() < 1


def test_the_neck_is_not_wrung_in_a_spin(did):
    assert np.abs(s.facing(did["spin"], "head") - s.facing(did["spin"], "upper_chest")).max() < 80


def test_a_shoulder_follows_a_high_reach(did):
    shoulders = s.both(did["high"], "upper_arm")[..., 2]
    left, right = shoulders[-1] - shoulders[0]
    assert left > 0.05
    assert abs(right) < 0.01


def test_elbows_are_hinges_that_bend_one_way(did):
    for name, motion in did.items():
        local = kinematics.to_local(motion.poses.rotations)
        for side, sign in zip(rig.SIDES, s.SIDE, strict=True):
            forearm = quat.rotate(local[:, rig.index(f"{side}_lower_arm")], sign * Y)
            assert_allclose(forearm[:, 2], 0, atol=1e-6, err_msg=name)
            assert forearm[:, 0].min() > -1e-6, name


def test_elbows_point_back_when_hanging_and_down_when_reaching_ahead(did):
    def bulge(name):
        shoulder, elbow, wrist = (
            did[name].poses.position(f"left_{joint}")[0]
            for joint in ("upper_arm", "lower_arm", "hand")
        )
        return elbow - (shoulder + wrist) / 2

    assert bulge("glance")[0] < -0.04
    assert bulge("wring")[2] < -0.08


def test_the_arms_mirror_each_other(did):
    for joint in ("upper_arm", "lower_arm", "hand"):
        left, right = s.both(did["glance"], joint)[0]
        assert_allclose(left * [1, -1, 1], right, atol=1e-6)


def test_a_lost_hand_hangs_and_returns_without_a_snap(did):
    motion = did["lost"]
    hanging = s.during(motion, 2, 2.9).poses
    arm = hanging.position("left_hand") - hanging.position("left_upper_arm")
    assert arm[:, 2].max() < -0.5
    assert quat.rotate(hanging.rotation("left_hand"), Y)[:, 2].max() < -0.9
    assert (hanging.confidence("left_hand") == rig.INFERRED).all()
    assert s.speeds(motion, motion.poses.position("left_hand")).max() < 4.5
    assert miss(did, "lost")[T > 3.3].max() < 0.001
    assert miss(did, "lost")[motion.poses.confidence("left_hand") == rig.MEASURED].max() < 0.01


def test_a_flickering_hand_stays_where_it_is(did):
    assert np.ptp(did["flicker"].poses.position("left_hand"), axis=0).max() < 0.02


def test_a_head_alone_walks_and_swings_its_arms(did):
    motion = s.during(did["head only"], 2)
    hands, feet = (np.diff(s.both(motion, joint)[..., 0])[:, 0] for joint in ("hand", "foot"))
    assert np.ptp(hands) > 0.3
    assert np.corrcoef(hands, feet)[0, 1] < -0.9


def test_a_lost_head_waits_where_it_was(did):
    poses = did["head lost"].poses
    assert_allclose(poses.position("head") - [2, 0, s.HEIGHT], 0, atol=1e-9)
    assert (poses.confidence("head")[(T > 1) & (T < 3)] == rig.INFERRED).all()
