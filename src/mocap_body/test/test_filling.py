"""Real skeletons with their legs hidden, and what is put in their place."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mocap_body.filling import LegFiller
from mocap_body.settings import BodySettings
from mocap_core import rig
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses

from . import scripts as s

T = s.ticks(5, 30)
HIDDEN = (T > 2) & (T < 3.6)
LEGS = [joint for joint in rig.JOINTS if joint.endswith(("lower_leg", "foot", "toes"))]
FEET = [joint for joint in LEGS if not joint.endswith("leg")]
ARMS = [joint for joint in rig.JOINTS if joint.endswith(("arm", "hand"))]


def hide(poses, frames, joints, confidence=rig.LOST):
    poses = s.lose(poses.only(rig.JOINTS), frames, *joints)
    for joint in joints:
        poses.confidence(joint)[frames] = confidence
        poses.rotation(joint)[frames] = (0, 1, 0, 0)
    return poses


def stream(scripts, source="kinect"):
    crowd = Poses.stack(list(scripts.values()))
    return [s.frame(crowd[:, n], T[n], source, ids=scripts) for n in range(len(crowd[0]))]


@pytest.fixture(scope="module")
def walk(data):
    return read_motions(data / "accad/bvh/Female1_B01_StandToWalk.bvh")[0].at(T)


@pytest.fixture(scope="module")
def given(walk):
    return {
        "no legs": hide(walk, ..., LEGS),
        "no legs or arms": hide(walk, ..., LEGS + ARMS),
        "chest up": hide(walk, ..., [*LEGS, "hips", "spine", "left_upper_leg", "right_upper_leg"]),
        "guessed": hide(walk, ..., LEGS, rig.INFERRED),
        "no feet": hide(walk, ..., FEET),
        "for a while": hide(walk, HIDDEN, LEGS),
        "one leg": hide(walk, HIDDEN, LEGS[:3]),
        "whole": walk,
        "armless": hide(walk, ..., ARMS),
        "inferred": Poses(walk.positions, walk.rotations, walk.confidences * rig.INFERRED),
        "hands only": walk.only(["left_hand", "right_hand"]),
    }


@pytest.fixture(scope="module")
def did(given):
    seen = {}
    for frame in LegFiller().fill(stream(given)):
        for n, id in enumerate(frame.ids):
            seen.setdefault(id, []).append(frame.poses[n])
    return {id: Motion(id, T[-len(poses) :], Poses.stack(poses)) for id, poses in seen.items()}


def test_only_bodies_that_need_legs_and_can_carry_them_are_filled(given, did):
    assert set(given) - set(did) == {"whole", "armless", "inferred", "hands only"}
    assert (did["no legs or arms"].poses.confidence("left_hand") == rig.LOST).all()


def test_what_is_called_measured_is_exactly_what_was_measured(given, did):
    for name, motion in did.items():
        source = given[name][-len(motion.times) :]
        assert motion.poses.is_valid()
        kept = motion.poses.confidences == rig.MEASURED
        assert_array_equal(kept[:, :14], source.confidences[:, :14] == rig.MEASURED, name)
        assert_array_equal(motion.poses.positions[kept], source.positions[kept], name)


@pytest.mark.parametrize("name", ["no legs", "no legs or arms", "chest up", "guessed", "no feet"])
def test_the_legs_fit_the_body_and_walk_on_the_floor(walk, did, name):
    motion, truth = did[name], Motion("", T, walk)
    assert (motion.poses.confidence("left_foot") == rig.INFERRED).all()
    bones = np.linalg.norm(motion.poses.offsets(), axis=-1)[:, [15, 16, 19, 20]]
    assert np.ptp(bones, axis=0).max() < 0.03
    real = np.linalg.norm(walk[0].offsets(), axis=-1)[[15, 16]].sum()
    assert bones[-1, :2].sum() == pytest.approx(real, abs=0.06)
    assert s.knees(motion)[0].min() < 25
    assert s.knees(motion).max() < 100
    lowest = s.both(motion, "toes")[..., 2].min(axis=1)
    assert lowest.min() > -0.01
    assert np.median(lowest) < 0.04
    assert np.linalg.norm(s.both(motion, "foot") - s.both(truth, "foot"), axis=-1).mean() < 0.25
    assert np.ptp(np.diff(s.both(motion, "foot"), axis=1)[..., :2], axis=0).max() > 0.6


@pytest.mark.parametrize("name", ["for a while", "one leg"])
def test_legs_blend_out_and_back_with_their_own_bones_and_are_then_passed_on(walk, did, name):
    motion = did[name]
    assert motion.times[0] == T[HIDDEN][0]
    real = walk[-len(motion.times) :]
    assert_allclose(motion.poses.offsets(), real.offsets(), atol=1e-6)
    assert_allclose(motion.poses.positions[0], real.positions[0], atol=0.12)
    fastest = s.speeds(Motion("", T, walk), walk.positions).max()
    assert s.speeds(motion, motion.poses.positions).max() < 1.5 * fastest
    assert_array_equal(s.during(motion, 4.1).poses.positions, walk.positions[T >= 4.1])
    assert (s.during(motion, 4.1).poses.confidences == rig.MEASURED).all()


def test_the_leg_that_is_seen_is_left_alone(did):
    assert (did["one leg"].poses.confidence("right_foot") == rig.MEASURED).all()


def test_a_sensors_brief_guess_is_believed(walk):
    poses = walk[:20].only(rig.JOINTS)
    poses.confidence("left_foot")[10:14] = rig.INFERRED
    filled = LegFiller().fill(stream({"a": poses}))
    assert_array_equal([frame.poses.positions[0] for frame in filled], poses.positions[10:])


@pytest.mark.parametrize(
    ("settings", "filled"),
    [({"fill_legs": "lost"}, {"no legs"}), ({"fill_legs": "never"}, set()),
     ({"fill_except": ("kinect",)}, set()), ({"fill_except": ("xsens",)}, {"no legs", "guessed"})],
)  # fmt: skip
def test_settings_choose_whose_legs_are_filled(given, settings, filled):
    frames = stream({name: given[name][:2] for name in ("no legs", "guessed")})
    assert {id for f in LegFiller(BodySettings(**settings)).fill(frames) for id in f.ids} == filled


def test_repeats_are_left_out_and_the_silent_are_forgotten(given):
    filler = LegFiller()
    lost, whole = stream({"a": given["no legs"][:2]}), stream({"a": given["whole"][:4]})
    assert len(filler.fill([*lost, lost[1], whole[2]])) == 3
    filler.age(60)
    assert filler.fill(whole[3:]) == []
