import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import X, Z, unit
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses


def test_the_t_pose_faces_x_with_its_left_hand_on_the_left():
    pose = Poses.t_pose()
    assert_allclose(pose.position("left_hand"), [0, 0.73, 1.42])
    assert_allclose(pose.position("right_toes"), [0.14, -0.09, 0.02])
    assert all(parent < joint for joint, parent in enumerate(rig.PARENTS))


def test_bending_an_elbow_swings_the_hand_forward():
    local = quat.identity(rig.COUNT)
    local[rig.index("left_lower_arm")] = quat.about(Z, -np.pi / 2)
    pose = Poses.from_rotations(rig.REST_OFFSETS[0], kinematics.to_world(local))
    assert_allclose(pose.position("left_hand"), [0.26, 0.47, 1.42], atol=1e-12)


def test_any_pose_gives_back_its_bones_and_local_rotations():
    local = unit(np.random.default_rng(2).normal(size=(5, 3, rig.COUNT, 4)))
    poses = Poses.from_rotations(np.ones(3), kinematics.to_world(local))
    assert_allclose(kinematics.to_local(poses.rotations), local, atol=1e-12)
    assert np.abs(poses.offsets() - rig.REST_OFFSETS)[..., 1:, :].max() < 1e-12


def test_two_bones_make_a_3_4_5_triangle_or_point_at_what_they_cannot_reach():
    middle, end = kinematics.two_bone(np.zeros(3), np.array([5 * X, 9 * X]), Z + X, 3.0, 4.0)
    assert_allclose(middle, [[1.8, 0, 2.4], [3, 0, 0]], atol=1e-6)
    assert_allclose(end, [5 * X, 7 * X])


def test_a_placement_turns_first_and_then_moves():
    placed = Placement((2, 0, 0), 90).apply(Poses.t_pose())
    assert_allclose(placed.position("left_hand"), [2 - 0.73, 0, 1.42], atol=1e-12)
    assert_allclose(quat.yaw(placed.rotations), np.pi / 2)


def test_only_hides_everything_about_the_other_joints():
    points = Poses.t_pose(2).only(rig.THREE_POINTS)
    assert points.confidences.sum() == 6
    assert not points.position("hips").any()
    assert points.is_valid()


def test_a_motion_keeps_its_bones_between_frames_and_holds_its_ends():
    poses = Poses.stack([Poses.t_pose(), Placement((2, 0, 0), 90).apply(Poses.t_pose())])
    motion = Motion("turner", np.array([0.0, 2.0]), poses)
    expected = Placement((1, 0, 0), 45).apply(Poses.t_pose())
    assert_allclose(motion.at(1.0).positions, expected.positions, atol=1e-12)
    assert_allclose(motion.at(np.array([-1.0, 9.0])).positions, poses.positions, atol=1e-12)
    assert motion.head_height == pytest.approx(1.58)


def test_a_misspelt_joint_names_the_nearest():
    with pytest.raises(MocapError, match="did you mean 'left_hand'"):
        Poses.t_pose().position("left_hnad")
