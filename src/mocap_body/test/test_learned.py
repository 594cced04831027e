"""The shipped network on people that it never saw, and its file."""

import subprocess
import sys

import numpy as np
import pytest

from mocap_body.evaluation.scores import score
from mocap_body.learned import model
from mocap_body.settings import BodySettings
from mocap_body.solver import infer
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import read_all

from . import scripts as s

LEARNED = BodySettings(method="learned")


@pytest.fixture(scope="module")
def strangers(data):
    """The first 2.5 s of every other validation clip: a guard, not the measurement."""
    motions = read_all([data / "cmu/corpus/val"], pytest.fail)[::2]
    return [Motion(each.performer, each.times[:150], each.poses[:150]) for each in motions]


def test_it_meets_its_targets_on_subjects_that_it_never_saw(strangers):
    scores = score(strangers, infer(strangers, LEARNED))
    assert scores["mpjpe_cm"] < 5
    assert scores["lower_cm"] < 8.5
    assert max(scores["head_worst_cm"], scores["hands_in_reach_worst_cm"]) < 1
    assert scores["foot_slide_cm_s"] < 5
    assert scores["below_floor_cm"] < 1
    assert scores["jitter_ratio"] < 1.5


def test_a_body_does_not_depend_on_frames_yet_to_come(strangers):
    whole = strangers[0]
    long, short = infer(
        [Motion("", whole.times[:frames], whole.poses[:frames]) for frames in (40, 20)], LEARNED
    )
    np.testing.assert_allclose(long.poses.positions[:20], short.poses.positions, atol=1e-4)


@pytest.mark.parametrize("name", ["openvr-dev", "quest-touch-plus"])
def test_someone_who_looks_around_in_a_real_headset_keeps_both_feet_still(data, name):
    t, poses = s.headset(data / "vr" / f"{name}.csv", every=5)
    motion = s.perform(t, {name: poses}, height=0.0, method="learned")[name]
    assert s.steps(motion).sum() == 0
    assert np.ptp(s.both(motion, "toes")[..., :2], axis=0).max() < 0.02


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"version": 2}, "version 2; this mocap reads version 1"),
        ({"format": "mocap-motion"}, "not a model"),
        ({"recall": np.zeros(3)}, "recall is not"),
        ({"offsets": np.full((22, 3), np.nan)}, "offsets is not"),
    ],
)
def test_another_version_or_a_damaged_model_is_refused(tmp_path, damage, cause):
    np.savez(tmp_path / "model.npz", **{**np.load(model.SHIPPED), **damage})
    with pytest.raises(MocapError, match=cause):
        model.load(tmp_path / "model.npz")


def test_the_shipped_model_is_small_and_runs_without_the_training_libraries():
    assert model.SHIPPED.stat().st_size < 5e6
    program = "import sys, mocap_body.solver as s; s.BodySolver(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"jax", "optax", "sklearn", "matplotlib", "mocap_body.training"} & set(loaded)
