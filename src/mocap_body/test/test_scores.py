"""Each figure, on motions for which it has a closed form."""

import numpy as np
import pytest

from mocap_body.evaluation.contacts import planted
from mocap_body.evaluation.scores import score
from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.poses import Poses

T = np.cumsum(np.random.default_rng(0).uniform(0.01, 0.03, 60))


def shifted(x=0.0, z=0.0, joints=slice(None)):
    poses = Poses.t_pose(len(T))
    poses.positions[:, joints, 0] += np.transpose([x])
    poses.positions[:, joints, 2] += np.transpose([z])
    return Motion("", T, poses)


def test_errors_are_means_over_all_joints_and_over_the_nine_lower_ones():
    scores = score([shifted()], [shifted(x=0.99, joints=[rig.index("left_lower_leg")])])
    assert scores["mpjpe_cm"] == pytest.approx(99 / 22)
    assert scores["lower_cm"] == pytest.approx(99 / 9)
    assert scores["head_worst_cm"] == scores["hands_cm"] == 0


def test_sliding_counts_only_while_the_recorded_foot_is_planted():
    scores = score([shifted(x=0.02 * T)], [shifted(x=0.3 * T, z=-0.05)])
    assert scores["foot_slide_cm_s"] == pytest.approx(30)
    assert scores["recorded_slide_cm_s"] == pytest.approx(2)
    assert scores["below_floor_cm"] == pytest.approx(3)
    assert score([shifted(x=0.2 * T)], [shifted()])["foot_slide_cm_s"] is None
    assert not planted(shifted(z=0.06)).any()


def test_jitter_is_a_ratio_of_third_derivatives():
    scores = score([shifted(x=T**3)], [shifted(x=3 * T**3 + T**2)])
    assert scores["jitter_ratio"] == pytest.approx(3, rel=0.02)


def test_legs_that_were_not_measured_are_not_judged():
    truth = shifted()
    truth.poses.confidences[:, rig.index("left_upper_leg") :] = rig.INFERRED
    scores = score([truth], [shifted(x=0.1)])
    assert scores["mpjpe_cm"] == pytest.approx(10)
    assert scores["lower_cm"] is scores["foot_slide_cm_s"] is None
