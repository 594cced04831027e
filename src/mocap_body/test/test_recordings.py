"""Real people, inferred from their three points and compared with what they did."""

import numpy as np
import pytest

from mocap_body.settings import BodySettings
from mocap_body.solver import infer
from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions

from . import scripts as s

CLIPS = {
    "stand": "accad/bvh/Female1_A01_Stand.bvh",
    "sway": "accad/bvh/Female1_A02_Sway.bvh",
    "crouch": "accad/bvh/Female1_A07_Crouch.bvh",
    "walk": "accad/bvh/Female1_B01_StandToWalk.bvh",
    "back": "accad/bvh/Female1_B05_WalkBackwards.bvh",
    "turn": "accad/bvh/Female1_B15_WalkTurnAround180.bvh",
    "side-step": "accad/bvh/Female1_B22_SideStepLeft.bvh",
    "run back": "accad/bvh/Female1_C07_RunBackwards.bvh",
    "shuffle": "cmu/bvh/06_09.bvh",
    "shoot": "cmu/bvh/06_14.bvh.xz",
    "jump": "cmu/bvh/14_08.bvh.xz",
}


@pytest.fixture(scope="module")
def truth(data):
    motions = {name: read_motions(data / path)[0] for name, path in CLIPS.items()}
    # The first 700 frames of each: all of most, and enough of the rest.
    return {name: Motion(name, m.times[:700], m.poses[:700]) for name, m in motions.items()}


@pytest.fixture(scope="module")
def did(truth):
    return dict(
        zip(truth, infer(list(truth.values()), BodySettings(method="procedural")), strict=True)
    )


def errors(did, truth, name):
    return np.linalg.norm(did[name].poses.positions - truth[name].poses.positions, axis=-1)


@pytest.mark.parametrize("name", CLIPS)
def test_the_body_is_sound(did, truth, name):
    motion, error = did[name], errors(did, truth, name)
    assert motion.poses.is_valid()
    assert np.ptp(motion.poses.offsets(), axis=0).max() < 1e-9
    measured = motion.poses.confidences == rig.MEASURED
    assert error[measured].max() < 0.01
    assert measured[:, [rig.index(joint) for joint in rig.THREE_POINTS]].mean() > 0.8
    assert motion.poses.positions[..., 2].min() > 0
    assert np.median(s.slip(motion)) < 0.01


@pytest.mark.parametrize(
    ("name", "start", "end"),
    # The arms stop swinging in the about-turn, at 6 s, and it takes two strides to fall in again.
    [("walk", 1, 7), ("back", 1, 12), ("run back", 1, 4), ("turn", 1, 5), ("turn", 9, 10.4)],
)
def test_the_legs_are_in_step_with_the_real_ones(did, truth, name, start, end):
    def stride(motion):
        return np.diff(s.both(s.during(motion, start, end), "foot")[..., :2], axis=1).ravel()

    assert np.corrcoef(stride(did[name]), stride(truth[name]))[0, 1] > 0.7


@pytest.mark.parametrize("name", ["walk", "back", "turn", "side-step", "shuffle", "shoot"])
def test_the_hips_face_the_way_the_real_ones_do(did, truth, name):
    def across(motion):
        return np.diff(s.both(motion, "upper_leg"), axis=1)[:, 0] @ [1, 1j, 0]

    assert np.abs(np.angle(across(did[name]) / across(truth[name]), deg=True)).mean() < 20


@pytest.mark.parametrize("name", ["stand", "sway"])
def test_someone_standing_keeps_their_feet_still_and_knees_straight(did, name):
    assert s.steps(did[name]).sum() == 0
    assert np.median(s.knees(did[name]).min(axis=1)) < 15


def test_a_sideways_shuffle_does_not_cross_the_legs(did):
    assert s.steps(did["shuffle"]).min() >= 3
    assert s.foot_gap(did["shuffle"]).min() > 0.05


def test_a_crouch_ends_on_the_toes(did, truth):
    assert s.knees(did["crouch"])[-1].min() > 110
    assert s.heel_raise(did["crouch"])[-1].min() > 10
    assert errors(did, truth, "crouch")[-1, rig.index("hips")] < 0.15


def test_the_feet_leave_the_ground_when_the_real_ones_do(did, truth):
    real, inferred = (s.both(each["jump"], "toes")[..., 2].min(axis=1) for each in (truth, did))
    assert (real > 0.2).any()
    assert inferred[real > 0.2].min() > 0.08
    assert inferred[real < 0.05].max() < 0.08


@pytest.mark.parametrize("name", ["openvr-tracked", "quest-touch-plus"])
def test_a_real_headset_of_unknown_height_gives_a_standing_body(data, name):
    t, poses = s.headset(data / "vr" / f"{name}.csv", every=4)
    motion = s.perform(t, {name: poses}, height=0.0, method="procedural")[name]
    assert motion.poses.is_valid()
    # The body floats for a moment when the wearer first stands taller than its estimate.
    assert (s.soles(motion).min(axis=1) > 0.03).mean() < 0.05
    assert np.median(s.knees(motion)) < 25
