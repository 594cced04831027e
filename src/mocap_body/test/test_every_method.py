"""What holds whichever method infers the body."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_body.settings import BodySettings
from mocap_body.solver import METHODS, BodySolver
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import X, Y, Z, unit
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses

from . import scripts as s

T = s.ticks(4.5, 30)
AWAY = (T > 1.5) & (T < 3)
AHEAD = np.array([0.4, 0.2, -0.2])
SIX = (*rig.THREE_POINTS, "hips", "left_foot", "right_foot")
BENDS = [f"{side}_lower_{limb}" for side in rig.SIDES for limb in ("arm", "leg")]
TURN, SHIFT = quat.about(Z, 2.5), np.array([40.0, -30, 0])
HILL, RISE = 100.0, np.array([0.2, 0.15])


def ground(points):
    """Level, but for one hillside far to the left."""
    return np.where(points[..., 1] > HILL / 2, (points - (0, HILL)) @ RISE, 0)


def moved(poses):
    positions = quat.rotate(TURN, poses.positions) + SHIFT
    return Poses(positions, quat.multiply(TURN, poses.rotations), poses.confidences)


def standing_heights(scripts, real):
    return np.array([real.head_height if "real" in name else s.HEIGHT for name in scripts])


@pytest.fixture(scope="module", params=METHODS)
def chosen(request):
    """The settings that choose a method."""
    if request.param == "matching":
        return {"method": "matching", "database": request.getfixturevalue("matching_database")}
    return {"method": request.param}


@pytest.fixture(scope="module")
def real(data):
    """A basketball player, whose proportions are far from the average."""
    return read_motions(data / "cmu/bvh/06_08.bvh")[0]


@pytest.fixture(scope="module")
def scripts(real):
    played = real.at(0.1 + T * (real.duration - 0.1) / T[-1])
    to_shoulder = AHEAD + (np.array([0.02, 0.18, -0.16]) - AHEAD) * s.ease(T, 1, 2.5)[:, None]
    climbed = s.travel(T, 0.7)
    return {
        "stand": s.trackers(T, z=-0.01),
        "look around": s.trackers(T, z=-0.01, look=np.radians(60) * np.sin(1.5 * T)),
        "walk": s.walker(T, 1.2),
        "head only": s.lose(s.walker(T, 1.2), ..., "left_hand", "right_hand"),
        "hand lost": s.lose(s.trackers(T, z=-0.01, left=AHEAD), AWAY, "left_hand"),
        "fold": s.trackers(T, z=-0.01, left=to_shoulder),
        "crouch": s.trackers(
            T,
            x=0.2 * s.ease(T, 0.5, 2),
            z=-0.6 * s.ease(T, 0.5, 2),
            left=AHEAD,
            right=AHEAD * (1, -1, 1),
        ),
        "tiptoe": s.trackers(T, z=0.06 * s.ease(T, 0.5, 1.5)),
        "jump": s.trackers(T, z=s.leap(T)),
        "on a hill": s.trackers(T, y=HILL, z=-0.04),
        "uphill": s.trackers(T, climbed, HILL, RISE[0] * climbed - 0.06),
        "real": played.only(rig.THREE_POINTS),
        "real, elsewhere": moved(played.only(rig.THREE_POINTS)),
        "real, waist": played.only(SIX[:4]),
        "real, feet": played.only(SIX[:3] + SIX[4:]),
        "real, six": played.only(SIX),
        "real, eleven": played.only([*SIX, "upper_chest", *BENDS]),
        "real, six at times": s.lose(played.only(SIX), AWAY, *SIX[3:]),
    }


@pytest.fixture(scope="module")
def did(chosen, scripts, real):
    return s.perform(T, scripts, standing_heights(scripts, real), ground, **chosen)


def miss(did, scripts, name, *joints):
    gaps = [did[name].poses.position(joint) - scripts[name].position(joint) for joint in joints]
    return np.linalg.norm(gaps, axis=-1)


def test_bodies_are_valid_with_steady_bones_and_the_head_on_its_tracker(did, scripts):
    for name, motion in did.items():
        assert motion.poses.is_valid(), name
        assert miss(did, scripts, name, "head").max() < 1e-3, name
        fitted = (scripts[name].confidences > rig.LOST).sum(axis=1).max() > 3
        assert np.ptp(motion.poses.offsets(), axis=0).max() < (0.04 if fitted else 1e-4), name
        measured = motion.poses.confidences == rig.MEASURED
        gaps = np.linalg.norm(motion.poses.positions - scripts[name].positions, axis=-1)
        assert gaps[measured].max() < 0.011, name


def test_knees_and_elbows_are_hinges_within_human_limits(did):
    for name, motion in did.items():
        local = kinematics.to_local(motion.poses.rotations)
        for side, sign in zip(rig.SIDES, s.SIDE, strict=True):
            shin = quat.rotate(local[:, rig.index(f"{side}_lower_leg")], -Z)
            forearm = quat.rotate(local[:, rig.index(f"{side}_lower_arm")], sign * Y)
            assert_allclose([shin[:, 1], forearm[:, 2]], 0, atol=1e-3, err_msg=name)
            assert shin[:, 0].max() < 1e-3, name
            assert forearm[:, 0].min() > -1e-3, name
        assert s.knees(motion).max() < 160, name
        assert s.bend(motion, "upper_arm", "lower_arm", "hand").max() < 156, name


def test_no_foot_goes_through_the_ground(did):
    for name in ("stand", "walk", "crouch", "jump", "uphill", "real", "real, waist"):
        feet = np.stack([s.both(did[name], joint) for joint in ("foot", "toes")])
        assert (feet[..., 2] - ground(feet[..., :2])).min() > 0, name


@pytest.mark.parametrize("name", ["stand", "look around", "hand lost"])
def test_someone_who_stands_keeps_both_feet_still(did, name):
    toes = s.both(s.during(did[name], 0.7), "toes")
    assert np.ptp(toes, axis=0).max() < 0.01
    assert toes[..., 2].max() < 0.04


@pytest.mark.parametrize("name", ["walk", "head only"])
def test_a_walker_takes_steps_with_or_without_hands(did, name):
    motion = s.during(did[name], 1.5)
    lead = np.diff(s.both(motion, "foot")[..., 0])[:, 0]
    assert min(lead.max(), -lead.min()) > 0.3
    assert 3 <= np.count_nonzero(np.diff(lead > 0)) <= 8
    assert np.median(s.speeds(motion, s.both(motion, "toes")).min(axis=1)) < 0.05


def test_a_lost_hand_hangs_and_returns_without_a_snap(did, scripts):
    motion = did["hand lost"]
    hanging = s.during(motion, 2.6, 2.9).poses
    assert (hanging.position("left_hand") - hanging.position("left_upper_arm"))[:, 2].max() < -0.3
    assert (hanging.confidence("left_hand") == rig.INFERRED).all()
    assert s.speeds(motion, motion.poses.position("left_hand")).max() < 4.5
    assert miss(did, scripts, "hand lost", "left_hand")[:, T > 3.5].max() < 0.01


def test_the_heads_height_chooses_a_crouch_tiptoe_or_a_jump(did):
    assert s.knees(did["crouch"])[-1].max() > 80
    assert s.both(did["crouch"], "toes")[-1, :, 2].max() < 0.04
    assert s.both(did["tiptoe"], "toes")[-1, :, 2].min() < 0.04
    assert s.heel_raise(did["tiptoe"])[-1].max() > 15
    assert s.both(s.during(did["jump"], 1.75, 1.85), "toes")[..., 2].min() > 0.2
    assert s.both(s.during(did["jump"], 3.5), "toes")[..., 2].max() < 0.04


def test_feet_lie_on_the_slope(did):
    normal = unit(np.array([*-RISE, 1]))
    soles = quat.rotate(s.turns(did["on a hill"], "toes")[-1], Z)
    assert np.degrees(np.arccos(np.minimum(soles @ normal, 1))).max() < 5
    motion = s.during(did["uphill"], 1.5)
    planted = s.speeds(motion, s.both(motion, "toes")) < 0.02
    toes_up = quat.rotate(s.turns(motion, "toes"), X)[1:, :, 2]
    assert planted.mean() > 0.25
    assert np.median(toes_up[planted]) == pytest.approx(RISE[0], abs=0.08)


def test_the_body_is_the_same_far_away_and_turned(did):
    there = did["real, elsewhere"].poses.positions
    assert_allclose(there, moved(did["real"].poses).positions, atol=2e-3)


@pytest.mark.parametrize("name", ["real, waist", "real, feet", "real, six", "real, eleven"])
def test_other_trackers_are_obeyed(did, scripts, name):
    worn = [joint for joint in SIX[3:] if scripts[name].confidence(joint).all()]
    gaps = miss(did, scripts, name, *worn)
    assert gaps.mean() < 0.01
    assert gaps.max() < 0.05
    for joint in worn:
        turn = quat.angle_between(did[name].poses.rotation(joint), scripts[name].rotation(joint))
        assert turn.max() < 1e-3
    hands = ("left_hand", "right_hand")
    assert (
        miss(did, scripts, name, *hands).mean() < miss(did, scripts, "real", *hands).mean() + 0.01
    )


def test_knee_and_elbow_trackers_steer_their_joints(did, scripts):
    poses = did["real, eleven"].poses
    for joint in map(rig.index, BENDS):
        start, middle, end = poses.positions[:, joint - 1 : joint + 2].swapaxes(0, 1)
        tracker = scripts["real, eleven"].positions[:, joint]
        own, wanted = (np.cross(point - start, unit(end - start)) for point in (middle, tracker))
        bent = np.minimum(*np.linalg.norm([own, wanted], axis=-1)) > 0.05
        assert bent.mean() > 0.2
        assert_allclose(unit(own[bent]), unit(wanted[bent]), atol=0.01)


def test_other_trackers_come_and_go_without_a_snap(did, scripts):
    motion = did["real, six at times"]
    with_them, without, switching = (
        s.speeds(did[name], did[name].poses.positions)[AWAY[1:] != AWAY[:-1]]
        for name in ("real, six", "real", "real, six at times")
    )
    assert (switching < np.maximum(with_them, without) + 1).all()
    assert (motion.poses.confidence("hips")[AWAY] == rig.INFERRED).all()
    assert miss(did, scripts, "real, six at times", *SIX[3:])[:, T > 3.3].mean() < 0.01


def test_players_come_and_go_at_their_own_uneven_rates(chosen, data):
    (real,) = read_motions(data / "accad/bvh/Female1_B01_StandToWalk.bvh")
    random, truth, frames = np.random.default_rng(1), {}, []
    for source, rate, start in (("slow", 30, 0.0), ("usual", 72, 0.3), ("fast", 120, 0.6)):
        t = s.ticks(1.5, rate)
        t[1:] += random.uniform(-0.4, 0.4, len(t) - 1) / rate
        truth[source] = Motion(source, t, real.at(2 + t))
        points = truth[source].poses.only(rig.THREE_POINTS)
        frames += [
            s.frame(points[n : n + 1], start + time, source, height=real.head_height)
            for n, time in enumerate(t)
        ]
    frames.sort(key=lambda frame: frame.origin.stamp_ns)
    solved = BodySolver(BodySettings(**chosen)).solve(frames)
    errors = []
    for source, motion in truth.items():
        found = [each.poses.positions[0] for each in solved if each.origin.source == source]
        errors.append(np.linalg.norm(found - motion.poses.positions, axis=-1).mean())
    assert max(errors) < 0.15
    assert np.ptp(errors) < 0.03

    alone = BodySolver(BodySettings(**chosen)).solve(
        [f for f in frames if f.origin.source == "slow"]
    )
    together = [each for each in solved if each.origin.source == "slow"]
    assert_allclose(alone[-1].poses.positions, together[-1].poses.positions, atol=2e-3)


@pytest.mark.filterwarnings("error")
def test_wild_trackers_on_every_joint_give_valid_bodies(chosen):
    solver = BodySolver(BodySettings(**chosen))
    for time, poses in s.wild(30):
        (solved,) = solver.solve([s.frame(poses, time)])
        assert solved.poses.is_valid()
        assert np.linalg.norm(solved.poses.offsets(), axis=-1).max() < 0.7


@pytest.mark.parametrize("name", ["openvr-tracked", "quest-touch-plus"])
def test_a_real_headset_of_unknown_height_gives_a_sane_body(chosen, data, name):
    t, poses = s.headset(data / "vr" / f"{name}.csv", every=9)
    t, poses = t[t < 24], poses[t < 24]  # Then the first is taken off and laid down
    motion = s.perform(t, {name: poses}, height=0.0, **chosen)[name]
    assert motion.poses.is_valid()
    # A foot may be down on its heel, with its toes in the air.
    lowest = np.minimum(s.both(motion, "toes"), s.both(motion, "foot") - 0.035)[..., 2].min(axis=1)
    assert (lowest > 0.05).mean() < 0.05
    assert np.median(s.knees(motion)) < 40
    assert (motion.poses.position("hips") < motion.poses.position("head"))[:, 2].all()
