"""The VMC decoder, against datagrams from python-osc and an avatar built with SciPy."""

import json
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

pytest.importorskip("pythonosc")

from pythonosc.osc_bundle_builder import OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from harness.avatars import errors, in_unity, mutations, shot, standing, transforms
from harness.captures import assert_sound
from mocap_core import quat, rig
from mocap_core.arrays import X, Z
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_drivers.stances import STANCES
from mocap_drivers.udp import Datagram
from mocap_drivers.vmc import osc
from mocap_drivers.vmc.decoder import Decoder
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.vmc.simulator import SERIALS, simulate

MS = 1_000_000
ROOT = np.array([1.0, 0.1, -2]), Rotation.from_euler("y", 50, degrees=True)
IDENTITY = [0.0, 0.0, 0.0, 1.0]
T_POSE = Poses.t_pose()


def message(address, *values):
    return build_msg(f"/VMC/Ext/{address}", list(values))


def pose_message(address, name, position, turn=None, *surplus):
    rotation = IDENTITY if turn is None else turn.as_quat().tolist()
    return message(address, name, *map(float, position), *rotation, *surplus)


def bundle(*contents):
    builder = OscBundleBuilder(4e9 - 2_208_988_800)  # In the future, which must not delay it
    for content in contents:
        builder.add_content(content)
    return builder.build()


def bones(pose, kind="plain", without=(), root=None):
    found = transforms(pose, kind, without, root).items()
    return [pose_message("Bone/Pos", name, position, turn) for name, (position, turn, _) in found]


def like_the_reference(pose, seconds, kind="plain", without=(), more=()):
    """Bundles of 13 bones, the blend shapes, and then the root with the other bones nested."""
    sent = bones(pose, kind, without, ROOT)
    root = pose_message("Root/Pos", "root", *ROOT, 1.1, 1.1, 1.1, 0.0, 0.0, 0.0)
    status = message("Cam", "Camera"), message("OK", 1, 3, 0), message("T", float(seconds))
    return [
        bundle(*sent[:13]),
        bundle(message("Blend/Val", "Joy", 0.25), message("Blend/Apply")),
        bundle(root, bundle(*sent[13:], *more), *status),
    ]


def like_slimevr(pose, seconds, *_):
    return [bundle(message("T", float(seconds)), message("OK", 1), *bones(pose))]


def unbundled(pose, *_):
    return bones(pose)


class Port:
    def __init__(self, **settings):
        self.decoder, self.now_ns = Decoder(VmcSettings(name="vmc", **settings)), 10**12

    def send(self, *frames, gap_ms=17, sender="pc"):
        datagrams = []
        for frame in frames:
            self.now_ns += round(gap_ms * MS)
            datagrams += [Datagram(getattr(p, "dgram", p), sender, self.now_ns) for p in frame]
        capture = self.decoder.decode(datagrams)
        capture.extend(self.decoder.flush(self.now_ns + 5 * MS))
        return capture

    def play(self, poses, kind="plain", without=(), style=like_the_reference, **options):
        start = self.now_ns / 1e9
        frames = [style(pose, start + n / 60, kind, without) for n, pose in enumerate(poses)]
        capture = self.send(*frames, **options)
        assert not capture.problems
        return stacked(capture.bodies)


def stacked(frames):
    return Poses.stack([frame.poses[0] for frame in frames])


@pytest.fixture
def poses(data):
    return shot(data).poses[::48]


@pytest.mark.parametrize("send", ["all", "devices"])
def test_a_clip_comes_through_the_simulator(data, send):
    times, frames = zip(*simulate(shot(data), rate=30, send=send), strict=True)
    capture = Port().send(*frames, gap_ms=1000 / 30)
    got = stacked(capture.bodies + capture.trackers)
    joints = rig.JOINTS if send == "all" else rig.THREE_POINTS
    wanted = shot(data).at(np.array(times)).only(joints)
    centimetres, degrees = errors(got, wanted)
    assert max(centimetres.max(), degrees.max()) < 0.001
    assert (got.confidences == (wanted.confidences > 0)).all()
    assert len(capture.hands) == len(capture.faces) == len(capture.bodies)
    assert max(len(datagram) for frame in frames for datagram in frame) <= 1200


@pytest.mark.parametrize("gap_ms", [17, 1])
@pytest.mark.parametrize("style", [like_the_reference, like_slimevr, unbundled])
def test_each_style_of_sender_gives_each_frame_once(poses, style, gap_ms):
    got = Port().play(poses, style=style, gap_ms=gap_ms)
    assert len(got) == len(poses)
    assert np.max(errors(got, poses)) < 0.001


def test_a_whole_frame_waits_for_nothing_and_a_lost_datagram_leaves_no_hole(poses):
    port = Port()
    port.send(like_the_reference(poses[0], 0))
    frame = [Datagram(p.dgram, "pc", port.now_ns + MS) for p in like_the_reference(poses[0], 0.01)]
    assert len(port.decoder.decode(frame).bodies) == 1
    capture = port.send(like_the_reference(poses[0], 0.02)[1:], like_the_reference(poses[5], 0.04))
    assert np.max(errors(stacked(capture.bodies), poses[[0, 5]])) < 0.001


def test_missing_bones_leave_the_others_in_place(poses):
    without = ("UpperChest", "Neck", "LeftShoulder", "RightShoulder", "LeftToes", "RightToes")
    port = Port()
    port.play(poses[:1])
    got = port.play(poses, without=without, gap_ms=1100)  # The last avatar's bones have expired
    sent = got.confidences[0] == rig.MEASURED
    assert sent.sum() == rig.COUNT - len(without)
    assert got.confidences.min() == rig.INFERRED
    assert np.max(np.array(errors(got, poses))[:, sent]) < 0.001
    assert np.linalg.norm(got.offsets()[:, 1:], axis=-1).min() > 0.005


def test_zero_positions_give_an_average_body_on_the_floor(poses):
    turns = transforms(poses[3]).items()
    frame = [pose_message("Bone/Pos", name, (0, 0, 0), turn) for name, (_, turn, _) in turns]
    got = Port().send(frame).bodies[0].poses[0]
    assert errors(got, poses[3])[1].max() < 0.001
    assert_allclose(got.offsets()[1:], rig.REST_OFFSETS[1:], atol=1e-6)
    assert got.positions[:, 2].min() == pytest.approx(0.02)


def test_a_face_tracker_gives_a_head_on_a_lost_body():
    right = Rotation.from_quat([0, 0.7071, 0, 0.7071])
    got = Port().send([pose_message("Bone/Pos", "Head", (0, 0, 0), right)]).bodies[0].poses[0]
    assert_allclose(quat.rotate(got.rotation("head"), X), [0, -1, 0], atol=1e-6)
    assert got.confidences.sum() == got.confidence("head") == rig.MEASURED


def test_rest_rotations_never_move_a_joint_and_quarter_turns_are_guessed(poses):
    assert errors(Port().play(poses, "random"), poses)[0].max() < 0.001
    centimetres, degrees = errors(Port().play(poses, "along_y"), poses)
    assert centimetres.max() < 0.001
    assert degrees.max() < 0.5


def finger(kind, hand, curl):
    """The left index finger, with rest rotations of its own unless the avatar is plain."""
    rests = Rotation.from_rotvec(np.random.default_rng(1).normal(size=(3, 3)) * (kind != "plain"))
    above, sent = transforms(T_POSE, kind)["LeftHand"][2], []
    for n, bone in enumerate(("Proximal", "Intermediate", "Distal")):
        world = in_unity(quat.about(X, curl * (n + 1))) * rests[n]
        sent.append(pose_message("Bone/Pos", f"LeftIndex{bone}", (0, 0, 0), above.inv() * world))
        above = world
    return like_the_reference(hand, 0, kind, more=sent)


@pytest.mark.parametrize(("kind", "stance"), [("plain", "t"), ("random", "t"), ("random", "n")])
def test_bones_and_fingers_are_calibrated_and_restored(poses, kind, stance):
    port, restarted = Port(), Port()
    port.send(finger(kind, standing(poses[0], STANCES[stance]), 0))
    restarted.decoder.restore(json.loads(json.dumps(port.decoder.calibrate(stance))))
    for each in (port, restarted):
        assert errors(each.play(poses, kind), poses)[1].max() < 0.5
        (hands,) = each.send(finger(kind, poses[4], -0.4)).hands
        wanted = quat.identity(2, 15)
        wanted[0, 3:6] = quat.about(X, -0.4)
        assert quat.angle_between(hands.rotations[0], wanted).max() < 0.01
        assert hands.confidences.tolist() == [[1, 0]]


@pytest.mark.parametrize(
    "saved", [{}, [1], [{"bones": [1]}], [{"fingers": "x"}], [{"devices": 3}], [{"devices": {}}]]
)
def test_a_damaged_calibration_is_refused(saved):
    with pytest.raises(MocapError, match="saved"):
        Port().decoder.restore(saved)


def test_blend_shapes_wait_for_apply_and_keep_their_case():
    port, apply = Port(), message("Blend/Apply")
    assert not port.send([message("Blend/Val", "A", 0.5), message("Blend/Val", "a", 7.0)]).faces
    (first,) = port.send([bundle(apply, message("Blend/Val", "A", 0.75))]).faces
    (second,) = port.send([apply]).faces
    assert first.shapes == ("A", "a")
    assert [*first.weights.tolist(), *second.weights.tolist()] == [[0.5, 1], [0.75, 1]]


def test_status_tells_of_lost_tracking_and_of_no_avatar():
    port = Port()
    (frame,) = port.send([*bones(T_POSE), message("OK", 1, 3, 0, 0)]).bodies
    assert (frame.poses.confidences == rig.INFERRED).all()
    capture = port.send([message("OK", 0), pose_message("Root/Pos", "root", (0, 0, 0)), headset()])
    assert (len(capture.bodies), len(capture.trackers)) == (0, 1)


def test_time_removes_jitter_repeats_and_stragglers_and_shows_a_restart():
    port, origins = Port(), []
    for seconds, gap_ms in [(5, 0), (5.02, 27), (5.02, 1), (5.01, 1), (5.04, 15), (0, 20)]:
        origins += [
            f.origin for f in port.send(like_slimevr(T_POSE, seconds), gap_ms=gap_ms).bodies
        ]
    assert_allclose([(o.stamp_ns - 10**12) / MS for o in origins], [0, 20, 40, 64], atol=0.01)
    assert origins[0].epoch == origins[2].epoch != origins[3].epoch


def test_a_time_that_stands_still_gives_way_to_arrival(poses):
    frames = Port().send(*(like_slimevr(pose, 1.8e9) for pose in poses)).bodies
    assert np.diff([frame.origin.stamp_ns for frame in frames]).tolist() == [17 * MS] * 9


def test_two_senders_are_two_sources(poses):
    port = Port(performer="Ada", native=True)
    first = port.send(like_slimevr(poses[0], 9), sender=("a", 1))
    second = port.send(like_slimevr(poses[5], 1), sender=("b", 1))
    frames = first.bodies + second.bodies
    assert [(f.origin.source, *f.names) for f in frames] == [("vmc", "Ada"), ("vmc-2", "Ada")]
    ((native, frame),) = second.native
    assert len(native.joints) == 55
    assert native.joints[native.parents[native.joints.index("RightRingProximal")]] == "RightHand"
    assert_allclose(frame.poses.positions[0, :22], poses[5].positions, atol=1e-5)


def headset(address="Hmd/Pos", height=1.6):
    """Facing Unity's -z, so that the wearer's left is +x."""
    return pose_message(address, "H", (0, height, 0), Rotation.from_euler("y", np.pi))


def controllers(a, b):
    return [pose_message("Con/Pos", a, (0.5, 1, 0)), pose_message("Con/Pos", b, (-0.5, 1, 0))]


def left_hand_is_first(port, *serials, frames=1):
    pose = port.send(*[[headset(), *controllers(*serials)]] * frames).trackers[-1].poses[0]
    assert pose.confidences.sum() == 3
    return pose.position("left_hand")[1] < pose.position("right_hand")[1]


def test_controllers_find_their_hands():
    port = Port()
    assert left_hand_is_first(port, "B", "A")
    assert not left_hand_is_first(port, "A", "B", frames=60), "arms crossed for a second"
    assert not left_hand_is_first(Port(), "RIGHT-1", "left-1")
    assert not left_hand_is_first(Port(devices={"right_hand": "A"}), "A", "B")
    with pytest.raises(MocapError, match="did you mean 'left_hand'"):
        VmcSettings(devices={"lefthand": "A"})


def test_devices_are_at_real_scale_expire_and_give_way_to_bones():
    port = Port(eye_to_head=(-0.1, 0, -0.05))
    port.send([headset(), *controllers("A", "B")])
    (frame,) = port.send([headset(), headset("Hmd/Pos/Local", 1.8)], gap_ms=300).trackers
    assert_allclose(frame.poses.position("head"), [[0.1, 0, 1.75]], atol=1e-6)
    assert port.send([headset()], gap_ms=300).trackers[0].poses.confidences.sum() == 1
    assert not port.send([*bones(T_POSE), headset()], [headset()]).trackers


def test_trackers_find_their_joints_by_name_or_in_a_calibration():
    askew, port, restarted = Rotation.from_rotvec([1, 2, 3]), Port(), Port()
    places = {"1": (0.1, 0.1, 0), "2": (-0.1, 0.1, 0), "3": (0, 1, 0), "human://CHEST": (0, 1.3, 0)}
    frame = [headset(), *(pose_message("Tra/Pos", *each, askew) for each in places.items())]
    pose = port.send(frame).trackers[0].poses[0]
    assert np.flatnonzero(pose.confidences).tolist() == [3, 5]
    restarted.decoder.restore(json.loads(json.dumps(port.decoder.calibrate("n"))))
    pose = restarted.send(frame).trackers[0].poses[0]
    assert np.flatnonzero(pose.confidences == rig.MEASURED).tolist() == [0, 3, 5, 16, 20]
    assert pose.position("left_foot")[1] == pytest.approx(-0.1)
    assert quat.angle_between(pose.rotation("hips"), quat.about(Z, np.pi)) < 1e-5


def test_a_message_has_the_bytes_of_the_specification():
    known = bytes.fromhex("2f564d432f4578742f540000 2c660000 3fc00000")
    assert osc.message("/VMC/Ext/T", "f", np.float32(1.5)) == known
    assert osc.arguments(known, "f") == [1.5]


def nested(depth):
    data = message("T", 1.0).dgram
    for _ in range(depth):
        data = bundle().dgram + struct.pack(">i", len(data)) + data
    return data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (nested(3000), "nest more than"),
        (bundle().dgram + struct.pack(">i", -4), "cut short"),
        (bones(T_POSE)[0].dgram[:-4], "cut short"),
        (message("Bone/Pos", "Hips", 0, 0, 0, *IDENTITY), "',siiiffff', not ',sfffffff'"),
        (message("Bone/Pos", "Hips", 0.0), "not ',sfffffff'"),
        (message("Bone/Pos", "Hips", *[0.0] * 7), "not of length 1"),
        (pose_message("Bone/Pos", "Hips", (np.nan, 0, 0)), "NaN"),
        (b"MXTP02", "not OSC"),
    ],
    ids=range(8),
)
def test_bad_packets_are_explained(data, cause):
    capture = Port().send([data])
    assert cause in str(capture.problems[0])
    assert not capture.has_data


def test_a_bad_message_spares_its_bundle():
    odd = message("Blend/Val", "Joy"), pose_message("Bone/Pos", "LastBone", (0, 0, 0))
    capture = Port().send([bundle(*odd, *bones(T_POSE))])
    assert (len(capture.problems), len(capture.bodies)) == (1, 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("with_bones", [True, False])
def test_fuzzing(with_bones):
    devices = bundle(headset(), *controllers(*SERIALS[1:]), pose_message("Tra/Pos", "hip", Z))
    avatar = finger("random", T_POSE, 1) * with_bones
    samples = [each.dgram for each in (devices, bundle(message("T", 1.0)), *avatar)]
    words = [struct.pack(">f", x) for x in (np.nan, np.inf, 0, 1e-40, 9e5, -1)] + [b"\xff" * 4]
    port = Port(native=True)
    capture = port.send(*([data] for data in mutations(samples, 700, words)), gap_ms=3)
    assert_sound(capture)
    assert all(frame.poses.is_valid() for frame in capture.trackers)
    assert min(len(capture.bodies + capture.trackers), len(capture.problems)) > 50
    assert np.max(errors(port.play([T_POSE], gap_ms=2000), T_POSE)) < 0.001


def test_endless_names_are_bounded():
    def flood(n):
        names = [f"{n}-{each}" for each in range(100)]
        devices = (pose_message("Con/Pos", name, (0, 0, 0)) for name in names[:40])
        return [bundle(*devices, *(message("Blend/Val", name, 1.0) for name in names))]

    capture = Port().send(*map(flood, range(12)), [message("Blend/Apply")], gap_ms=1)
    assert len(capture.faces[-1].shapes) == 256
