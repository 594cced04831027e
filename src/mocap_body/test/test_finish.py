"""The finishing stage, given rough poses that are simple enough to know the answer for."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_body import finish
from mocap_body.method import Tracking, level_ground
from mocap_core import quat, rig
from mocap_core.arrays import X, Y, Z
from mocap_core.motion import Motion
from mocap_core.poses import Poses

from . import scripts as s

T = s.ticks(1.5, 40)
LEVEL = level_ground(0.0)


def standing(x=0.0, yaw=0.0, knee=0.6):
    """(frames, 22) rough poses, with bent knees and elbows and both soles on the floor."""
    x, yaw, _ = np.broadcast_arrays(x, yaw, T)
    rotations = quat.identity(rig.COUNT)
    for side, sign in zip(rig.SIDES, s.SIDE, strict=True):
        rotations[rig.index(f"{side}_upper_leg")] = quat.about(Y, -knee / 2)
        rotations[rig.index(f"{side}_lower_leg")] = quat.about(Y, knee / 2)
        rotations[rig.index(f"{side}_lower_arm")] = quat.about(Z, -sign * 1.5)
    rotations = quat.multiply(quat.about(Z, yaw)[:, None], rotations)
    hips = np.outer(x, X) + Z * (0.12 + 0.83 * np.cos(knee / 2))
    return Poses.from_rotations(hips, rotations)


def finished(rough, contacts=1.0, trackers=None, ground=LEVEL):
    trackers = trackers or rough.only(rig.THREE_POINTS)
    contacts = np.broadcast_to(np.transpose([contacts]), (len(T), 2))
    state, dt, bodies = np.zeros(1, finish.MEMORY), np.diff(T)[:1], []
    for n in range(len(T)):
        tracking = Tracking(trackers[[n]], np.ones(1), dt, ground)
        body = finish.finish(state, tracking, rough[[n]], rig.REST_OFFSETS[None], contacts[[n]])
        bodies.append(body[0])
    return Motion("", T, Poses.stack(bodies))


def test_a_pose_that_needs_nothing_is_left_alone():
    rough = standing()
    assert_allclose(finished(rough).poses.positions, rough.positions, atol=1e-6)


def test_planted_feet_stay_as_the_body_sways_and_turns():
    body = finished(standing(x=0.12 * np.sin(4 * T), yaw=0.4 * np.sin(3 * T)))
    assert np.ptp(s.both(body, "toes"), axis=0).max() < 1e-4
    assert np.ptp(s.both(body, "foot"), axis=0).max() < 1e-4


def test_a_freed_foot_rejoins_the_rough_one_without_a_pop():
    rough = standing(x=0.15 * s.ease(T, 0, 0.5))
    body = finished(rough, contacts=T < 0.7)
    assert s.speeds(body, s.both(body, "toes")).max() < 1.5
    assert_allclose(body.poses.positions[-1], rough.positions[-1], atol=1e-3)


@pytest.mark.parametrize("movement", [{"x": 0.5 * T}, {"yaw": 1.5 * T}])
def test_feet_that_are_left_behind_step_one_at_a_time(movement):
    body = finished(standing(**movement, knee=1.0))
    assert s.steps(body).min() >= 1
    assert s.speeds(body, s.both(body, "toes")).min(axis=1).max() < 0.05


def test_a_head_too_high_for_the_legs_raises_the_heels():
    rough = standing(knee=0.0)
    trackers = rough.only(rig.THREE_POINTS)
    trackers.positions[..., 2] += 0.05
    body = finished(rough, trackers=trackers)
    assert_allclose(s.both(body, "toes")[-1], rough.positions[-1, rig.pair("toes")], atol=0.012)
    assert s.heel_raise(body)[-1].min() > 15


def test_a_headset_on_the_floor_leaves_no_leg_under_it():
    rough = standing()
    trackers = rough.only(["head"])
    trackers.position("head")[:, 2] = 0.15 + 1.3 * s.ease(T, 1.2, 0)
    body = finished(rough, trackers=trackers)
    assert_allclose(body.poses.position("head"), trackers.position("head"), atol=1e-6)
    assert body.poses.position("hips")[:, 2].min() > 0.1
    assert min(s.both(body, joint)[..., 2].min() for joint in ("foot", "toes")) > 0


def test_each_foot_stands_level_on_its_own_stair():
    body = finished(standing(), ground=lambda points: 0.18 * (points[..., 1] > 0.02))
    assert_allclose(s.both(body, "toes")[-1, :, 2], [0.2, 0.02], atol=1e-3)
    assert_allclose(s.heel_raise(body)[-1], 0, atol=0.5)


def test_the_shoulder_goes_after_a_hand_beyond_the_arms_length():
    rough = standing()
    trackers = rough.only(rig.THREE_POINTS)
    trackers.position("left_hand")[:] = rough.position("left_upper_arm") + 0.6 * X
    trackers.position("right_hand")[:] = rough.position("right_upper_arm") + 2 * X
    poses = finished(rough, trackers=trackers).poses
    assert_allclose(poses.position("left_hand"), trackers.position("left_hand"), atol=0.005)
    assert poses.confidence("left_hand").min() == rig.MEASURED
    assert poses.confidence("right_hand").max() == rig.INFERRED
    assert_allclose(poses.offsets()[-1, 1:], rig.REST_OFFSETS[1:], atol=1e-9)


def test_a_hand_lost_for_a_frame_or_two_hardly_moves():
    rough = standing()
    trackers = rough.only(rig.THREE_POINTS)
    trackers.position("left_hand")[:] = held = rough.position("head") + np.array([0.3, 0.1, -0.3])
    body = finished(rough, trackers=s.lose(trackers, [20, 21, 30], "left_hand"))
    assert_allclose(body.poses.position("left_hand"), held, atol=0.005)
