import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mocap_core import quat, rig
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.simulated_fingers import curls
from mocap_drivers.udp import Datagram
from mocap_drivers.xsens.decoder import Decoder
from mocap_drivers.xsens.simulator import simulate


def contortions(name, frames):
    random = np.random.default_rng(frames)
    rotations = quat.from_rotvec(random.normal(size=(frames, rig.COUNT, 3)))
    poses = Poses.from_rotations(random.normal(size=(frames, 3)), rotations)
    return Motion(name, np.arange(frames) / 60, poses)


def decoded(samples):
    decoder, frames = Decoder("suit"), []
    for at_s, datagrams in samples:
        capture = decoder.decode([Datagram(d, "mvn", round(at_s * 1e9)) for d in datagrams])
        assert not capture.problems
        frames += capture.bodies
    return frames


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("kind", ["01", "02"])
def test_every_pose_survives_and_a_shorter_clip_holds_its_last(kind, split):
    long, short = contortions("Zoë", 70), contortions("Bo", 40)
    frames = decoded(simulate([long, short], kind=kind, split=split))
    assert {frame.names for frame in frames} == {("Zoë", "Bo")}
    poses = Poses.stack([frame.poses for frame in frames])
    for row, expected in enumerate([long.poses, short.poses[np.minimum(range(70), 39)]]):
        assert_allclose(poses.positions[:, row], expected.positions, atol=1e-5)
        assert quat.angle_between(poses.rotations[:, row], expected.rotations).max() < 1e-5


@pytest.mark.parametrize(
    ("options", "sizes", "counters"),
    [
        ({}, [760], [0x80]),
        ({"kind": "01"}, [668], [0x80]),
        ({"fingers": True}, [2040], [0x80]),
        ({"props": 1, "objects": True}, [792, 56], [0x80, 0x80]),
        ({"split": True}, [280, 280, 248], [0x00, 0x01, 0x82]),
    ],
)
def test_datagrams_have_the_real_sizes_and_counters(options, sizes, counters):
    _, datagrams = list(simulate([contortions("Ada", 2)], **options))[1]
    assert [len(data) for data in datagrams] == sizes
    assert [data[10] for data in datagrams] == counters


@pytest.mark.parametrize(("kind", "split"), [("01", True), ("02", False)])
def test_fingers_props_and_objects_survive(kind, split):
    motion, decoder = contortions("Ada", 20), Decoder("suit")
    sent = simulate([motion], kind=kind, split=split, fingers=True, props=2, objects=True)
    for number, (at_s, datagrams) in enumerate(sent):
        capture = decoder.decode([Datagram(d, "mvn", round(at_s * 1e9)) for d in datagrams])
        (hands,), (objects,), pose = capture.hands, capture.objects, motion.poses[number]
        assert quat.angle_between(hands.rotations[0], curls(at_s)).max() < 1e-5
        assert objects.kinds == ("prop", "prop", "Ada's object")
        places = [pose.position(joint) for joint in ("right_hand", "left_hand", "head")]
        assert_allclose(objects.positions - places, [(0, 0, 0), (0, 0, 0), (0, 0, 0.5)], atol=1e-5)
    assert number == 19


def test_a_loop_restarts_the_counter_and_names_keep_coming():
    samples = list(itertools.islice(simulate([contortions("Ada", 45)], loop=True), 135))
    frames = decoded(samples)
    assert [frame.origin.sequence for frame in frames] == [*range(45)] * 3
    assert_allclose(np.diff([frame.origin.stamp_ns for frame in frames]), 1e9 / 60, atol=3)
    assert sum(data.startswith(b"MXTP12") for _, sent in samples for data in sent) == 3


@pytest.mark.parametrize(("kind", "rate"), [("01", 100), ("02", 120)])
def test_a_real_clip_comes_out_within_a_tenth_of_a_millimetre(data, kind, rate):
    (motion,) = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    frames = decoded(simulate([motion], kind=kind, rate=rate))
    times = np.array([frame.origin.stamp_ns for frame in frames]) / 1e9
    assert times[-1] == pytest.approx(motion.duration, abs=1 / rate)
    positions = [frame.poses.positions[0] for frame in frames]
    assert_allclose(positions, motion.at(times).positions, atol=1e-4)
    rotations = np.array([frame.poses.rotations[0] for frame in frames])
    assert quat.angle_between(rotations, motion.at(times).rotations).max() < 1e-4
