"""The Unity stage's decoder, against an avatar built with SciPy."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.avatars import errors, mutations, shot, stage_message, standing
from harness.captures import assert_sound
from mocap_core import quat, rig, unity_stage
from mocap_core.arrays import X
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_drivers.stances import STANCES
from mocap_drivers.udp import Datagram
from mocap_drivers.unity.decoder import MOST_AVATARS, Decoder
from mocap_drivers.unity.settings import UnitySettings
from mocap_drivers.unity.simulator import simulate

pytestmark = pytest.mark.filterwarnings("ignore:Gimbal lock")

SENT = [rig.index(bone) for bone in unity_stage.BONES]
LEGS = [0, *range(rig.index("left_upper_leg"), rig.COUNT)]
T_POSE = stage_message(Poses.t_pose()).encode()
CMU_TORSO = 0.406
MS = 1_000_000


def new(**settings):
    return Decoder(UnitySettings(name="unity", **settings))


def play(decoder, poses, *avatar, **options):
    texts = [stage_message(pose, *avatar, **options) for pose in poses]
    capture = decoder.decode([Datagram(text.encode(), "pc", 0) for text in texts])
    assert not capture.problems
    return Poses.stack([frame.poses[0] for frame in capture.bodies])


@pytest.fixture
def poses(data):
    return shot(data).poses[::24]


@pytest.mark.parametrize(("torso", "trunk_cm"), [(0, 20), (CMU_TORSO, 8.5)])
def test_a_clip_comes_through_the_simulator(data, torso, trunk_cm):
    times, datagrams = zip(*simulate([shot(data)], rate=30), strict=True)
    capture = new(torso=torso).decode([Datagram(one, "pc", 0) for (one,) in datagrams])
    got = Poses.stack([frame.poses[0] for frame in capture.bodies])
    centimetres, degrees = errors(got, shot(data).at(np.array(times)))
    print(centimetres.round(3), degrees.round(3))
    assert centimetres[LEGS].max() < 0.01
    assert centimetres.max() < trunk_cm
    assert degrees[SENT].max() < 0.01
    assert degrees.max() < 32
    assert np.ptp(got.offsets(), axis=0).max() < 1e-5
    inferred = np.flatnonzero(got.confidences[0] == rig.INFERRED)
    assert [rig.JOINTS[joint] for joint in inferred] == ["spine", "chest", "upper_chest", "neck"]


def test_unitys_axes_and_angles():
    message = json.loads(T_POSE)
    message["worldPosition"] = {"x": 1, "y": 2, "z": 3}
    message["skeletonDataPos"][0] = {"x": 0, "y": 0, "z": 0}
    message["skeletonDataRot"][0] = {"x": 0, "y": 9e1, "z": 0}
    message["skeletonDataRot"][1] = {"x": 10, "y": 20, "z": 30}
    data = json.dumps(message).encode("utf-8-sig") + bytes(9)
    pose = new().decode([Datagram(data, "pc", 0)]).bodies[0].poses[0]
    assert_allclose(pose.position("hips"), [3, -1, 2])
    assert_allclose(quat.rotate(pose.rotation("hips"), X), [0, -1, 0], atol=1e-9)
    head = np.array([0.23930, -0.12768, 0.14488, -0.95155])
    assert quat.angle_between(pose.rotation("head"), head) < 1e-4


@pytest.mark.parametrize("scale", [1, 100, 0.01])
def test_bones_along_their_own_axes_need_no_calibration(poses, scale):
    centimetres, degrees = errors(play(new(torso=CMU_TORSO), poses, "along_y", scale=scale), poses)
    assert degrees[SENT].max() < 0.5
    assert centimetres[LEGS].max() < 0.01
    assert centimetres[SENT].max() < 10


@pytest.mark.parametrize("stance", STANCES)
def test_any_rest_rotations_are_calibrated_and_restored(poses, stance):
    decoder = new(torso=CMU_TORSO)
    centimetres, degrees = errors(play(decoder, poses, "random"), poses)
    assert centimetres[LEGS].max() < 0.01
    assert degrees.max() > 90
    play(decoder, [standing(poses[0], STANCES[stance])], "random")
    restarted = new(torso=CMU_TORSO)
    restarted.restore(json.loads(json.dumps(decoder.calibrate(stance))))
    for each in (decoder, restarted):
        centimetres, degrees = errors(play(each, poses, "random"), poses)
        assert degrees[SENT].max() < 0.5
        assert centimetres[SENT].max() < 10
    assert errors(play(decoder, poses, "plain"), poses)[1][SENT].max() < 0.01, "another avatar"
    restarted.restore(None)
    assert errors(play(restarted, poses, "random"), poses)[1].max() > 90


@pytest.mark.parametrize(("kind", "joints"), [("plain", SENT), ("random", [7, 8])])
def test_a_drooping_arm_is_not_calibrated_in(poses, kind, joints):
    sloppy, decoder = STANCES["t"].copy(), new()
    sloppy[7:10] = quat.about(X, -0.3)
    play(decoder, [standing(poses[0], sloppy)], kind)
    decoder.calibrate("t")
    assert errors(play(decoder, poses, kind), poses)[1][joints].max() < 0.5


def test_the_wrong_pose_and_a_damaged_calibration_are_refused():
    decoder = new()
    play(decoder, [Poses.t_pose()], "along_y")
    with pytest.raises(MocapError, match="Ada is not in the N pose: left_upper_arm is 90 degrees"):
        decoder.calibrate("n")
    for saved in ([], {"Ada": "x"}, {"Ada": [[0, 0, 0, 0]] * 22}, {"Ada": [[0, 0, 0, 1]]}):
        with pytest.raises(MocapError, match="saved"):
            decoder.restore(saved)


@pytest.mark.parametrize("kind", ["plain", "along_y"])
def test_an_avatar_without_shoulders_or_toes(kind):
    without = ("LeftShoulder", "RightShoulder", "LeftToes", "RightToes")
    pose = standing(Poses.t_pose(), STANCES["n"])
    got = play(new(), [pose], kind, without=without)
    centimetres, degrees = errors(got, pose)
    assert centimetres.max() < 1
    assert degrees[[7, 8, 9, 14, 15]].max() < 0.1
    assert got.confidence("left_toes") == got.confidence("right_shoulder") == rig.INFERRED


def test_hips_under_blenders_armature():
    message = json.loads(T_POSE)
    message["skeletonDataPos"][0] = {"x": 0.1, "y": 0.2, "z": 0.95}
    pose = new().decode([Datagram(json.dumps(message).encode(), "pc", 0)]).bodies[0].poses[0]
    assert_allclose(pose.position("hips"), [1.8, -1.1, 0.95])


def test_native_joints_keep_the_avatars_rotations():
    data = stage_message(Poses.t_pose(), "along_y").encode()
    ((native, frame),) = new(native=True).decode([Datagram(data, "pc", 0)]).native
    assert all(parent < joint for joint, parent in enumerate(native.parents))
    thigh = frame.poses.rotations[0, native.joints.index("LeftUpperLeg")]
    assert quat.angle_between(thigh, quat.about(X, np.pi)) < 1e-6


def sources(senders, step_ns=5 * MS):
    datagrams = [Datagram(T_POSE, sender, n * step_ns) for n, sender in enumerate(senders)]
    return [frame.origin.source for frame in new().decode(datagrams).bodies]


def test_namesakes_are_kept_apart_but_one_senders_sockets_are_not():
    assert sources([("a", 1), ("b", 1)] * 2) == ["unity", "unity-2"] * 2
    assert sorted(sources([("a", 1), ("a", 2)] * 6)[-2:]) == ["unity", "unity-2"]
    assert set(sources([("a", port) for port in range(80)])) == {"unity"}
    assert set(sources([("a", 1), ("b", 1)], step_ns=600 * MS)) == {"unity"}


def test_names_are_bounded_and_released():
    names = [T_POSE.replace(b"Ada", b"%d" % n) for n in range(MOST_AVATARS + 1)]
    decoder = new()
    capture = decoder.decode([Datagram(data, "pc", 0) for data in names])
    assert (len(capture.bodies), len(capture.problems)) == (MOST_AVATARS, 1)
    assert decoder.decode([Datagram(names[-1], "pc", 600 * MS)]).bodies


@pytest.mark.filterwarnings("error")
def test_fuzzing():
    samples = [T_POSE, b"[" * 60_000, T_POSE.replace(b"Ada", rb"\ud800"), b"null"]
    words = [b"NaN", b"1e999", b"null", b"[]", b"9" * 5000, b"\xff", b"true", b"e-320"]
    rng, numbers = np.random.default_rng(4), [b"0", b"0", b"1e-30", b"-9e5", b"90", b"0.3"]
    absurd = [
        re.sub(rb"-?\d[-\d.e]*", lambda _, n=n: numbers[rng.integers(n % 6 + 1)], T_POSE)
        for n in range(60)
    ]
    decoder = new(native=True)
    damaged = [*mutations(samples, 600, words), *absurd, T_POSE]
    capture = decoder.decode([Datagram(data, "pc", n * MS) for n, data in enumerate(damaged)])
    assert_sound(capture)
    assert min(len(capture.bodies), len(capture.problems)) > 100
    assert_allclose(capture.bodies[-1].poses.positions[0], Poses.t_pose().positions, atol=1e-6)
