"""What every source's frames go through."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

from harness.gateway import ball_frame, body_frame, dancers
from mocap_core import quat, rig
from mocap_core.arrays import Z
from mocap_core.filters import OneEuro
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_drivers.calibration import Calibration
from mocap_drivers.capture import Capture
from mocap_drivers.pipeline import Pipeline
from mocap_drivers.settings import SourceSettings

HAND = rig.index("left_hand")


def through(pipeline, time, poses, **more):
    return pipeline.apply(Capture([body_frame(time, poses, **more)])).bodies[0].poses


def without_hand(poses):
    return poses.only(joint for joint in rig.JOINTS if joint != "left_hand")


def test_a_lost_joint_rides_on_its_parent_for_a_moment_and_is_then_marked_lost():
    pipeline, first = Pipeline(SourceSettings()), dancers(0.0)
    through(pipeline, 0, first)
    for time in (0.1, 0.2):
        moved = Placement((time, 0, 0), 400 * time).apply(first)
        held = through(pipeline, time, without_hand(moved))
        assert_allclose(held.positions, moved.positions, atol=1e-9)
        assert held.confidences[0, HAND] == rig.INFERRED
    assert through(pipeline, 0.3, without_hand(first)).confidences[0, HAND] == rig.LOST
    assert through(pipeline, 0.4, first).confidences[0, HAND] == rig.MEASURED
    assert through(pipeline, 0.5, without_hand(first), epoch=2).confidences[0, HAND] == rig.LOST


def test_a_mask_takes_all_that_hangs_from_a_joint():
    poses = through(Pipeline(SourceSettings(mask=("left_lower_leg",))), 0, dancers(0.0))
    lost = {joint for joint in rig.JOINTS if poses.confidence(joint)[0] == rig.LOST}
    assert lost == {"left_lower_leg", "left_foot", "left_toes"}


def test_the_filter_without_beta_is_a_first_order_low_pass():
    values = np.random.default_rng(0).normal(size=(100, 3))
    smooth = OneEuro(np.zeros(3), 2.0, 0.0)
    blend = 1 / (1 + 60 / (2 * math.pi * 2.0))
    expected = signal.lfilter([blend], [1, blend - 1], values, axis=0)
    assert_allclose([smooth.step(value, 1 / 60) for value in values], expected)


@pytest.mark.parametrize(("speed", "most_error"), [(0, 0.002), (3, 0.02)])
def test_smoothing_calms_a_still_body_keeps_up_with_a_fast_one_and_keeps_bones(speed, most_error):
    pipeline, noise = Pipeline(SourceSettings(smoothing=1.0)), np.random.default_rng(1)
    errors = []
    for frame in range(180):
        true = Placement((speed * frame / 60, 0, 0)).apply(dancers(0.0))
        noisy = Placement(noise.normal(0, 0.004, 3), noise.normal(0, 0.3)).apply(dancers(0.0))
        noisy = Placement((speed * frame / 60, 0, 0)).apply(noisy)
        either_sign = Poses(noisy.positions, noisy.rotations * (-1) ** frame, noisy.confidences)
        poses = through(pipeline, frame / 60, either_sign)
        errors.append(np.abs(poses.positions - true.positions).mean())
        assert_allclose(poses.offsets(), true.offsets(), atol=1e-9)
    assert np.mean(errors[60:]) < most_error  # The noise alone is 0.0035


def test_bodies_and_objects_are_calibrated_first_and_placed_after():
    pipeline = Pipeline(SourceSettings(position=(10, 0, 0), yaw=90))
    pipeline.calibrate(Calibration(scale=2, turn=90, shift=(1, 0, 0.5)))
    capture = Capture([body_frame(0, Poses.t_pose(1))], objects=[ball_frame(0, [0, 0.73, 1.42])])
    placed = pipeline.apply(capture)
    expected = [[10, 1 - 2 * 0.73, 2 * 1.42 + 0.5]]
    assert_allclose(placed.bodies[0].poses.position("left_hand"), expected, atol=1e-9)
    assert_allclose(placed.objects[0].positions, expected, atol=1e-9)


def test_smoothing_does_not_swing_trackers_about_a_tracked_waist():
    pipeline = Pipeline(SourceSettings(smoothing=1.0))
    for frame in range(30):
        points = Placement((3, 0, 0)).apply(Poses.t_pose(1)).only(["hips", *rig.THREE_POINTS])
        points.rotation("hips")[:] = quat.about(Z, frame / 20)
        assert_allclose(
            through(pipeline, frame / 60, points).position("head"), points.position("head")
        )
