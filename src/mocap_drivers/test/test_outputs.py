"""What the outputs send, as python-osc and SciPy read it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

pytest.importorskip("pythonosc")

from pythonosc.osc_packet import OscPacket

from harness.avatars import NAMES, TO_UNITY, in_unity, shot, transforms
from mocap_core import quat, rig
from mocap_core.frames import AUDIENCE, BodyFrame, FaceFrame, HandFrame, Origin
from mocap_core.poses import Poses
from mocap_drivers.outputs import encoders
from mocap_drivers.outputs.follower import Follower, Performance
from mocap_drivers.outputs.settings import VRCHAT_TRACKERS, VmcOutSettings, VrchatOutSettings
from mocap_drivers.simulated_fingers import curls


def received(datagrams):
    messages = [timed.message for data in datagrams for timed in OscPacket(data).messages]
    return [(message.address, *message.params) for message in messages]


def vrchat(pose, **settings):
    performance = Performance("Ada", 0, pose, (None, None), {})
    messages = received(encoders.vrchat(performance, VrchatOutSettings(**settings)))
    assert all([type(value) for value in values] == [float] * 3 for _, *values in messages)
    return {address.removeprefix("/tracking/trackers/"): values for address, *values in messages}


def test_vmc_has_the_local_poses_of_a_plain_avatar(data):
    pose, right = shot(data).poses[200], curls(0.3)[1]
    performance = Performance("Ada", 2, pose, (None, right), {"Joy": 1})
    messages = received(encoders.vmc(performance, VmcOutSettings(scale=0.5)))
    root = ("/VMC/Ext/Root/Pos", "root", 0, 0, 0, 0, 0, 0, -1)
    assert messages[:3] == [("/VMC/Ext/OK", 1), ("/VMC/Ext/T", 2), root]
    assert messages[-2:] == [("/VMC/Ext/Blend/Val", "Joy", 1), ("/VMC/Ext/Blend/Apply",)]
    assert type(messages[1][1]) is type(messages[-2][2]) is float
    bones = {name: values for _, name, *values in messages[3:-2]}
    assert len(bones) == len(NAMES) + 15
    for name, (position, turn, _) in transforms(pose).items():
        assert_allclose(bones[name][:3], position / 2, atol=1e-6)
        assert (Rotation.from_quat(bones[name][3:]) * turn.inv()).magnitude() < 1e-6
    middle = bones["RightMiddleIntermediate"]
    assert (Rotation.from_quat(middle[3:]) * in_unity(right[7]).inv()).magnitude() < 1e-6
    assert middle[0] > 0.02, "a right hand's fingers run toward Unity's +x"


def test_vrchat_gets_euler_angles_in_unitys_order(data):
    pose = shot(data).poses[200]
    got = vrchat(pose, trackers=tuple(VRCHAT_TRACKERS))
    assert len(got) == 18
    for tracker, joint, bone in [
        ("1", "hips", "hips"),
        ("2", "left_foot", "left_foot"),
        ("5", "right_lower_leg", "right_upper_leg"),
        ("6", "upper_chest", "upper_chest"),
        ("7", "left_lower_arm", "left_upper_arm"),
        ("head", "head", "head"),
    ]:
        assert_allclose(got[f"{tracker}/position"], TO_UNITY @ pose.position(joint), atol=1e-6)
        x, y, z = got[f"{tracker}/rotation"]
        turn = Rotation.from_euler("zxy", [z, x, y], degrees=True)
        assert (turn * in_unity(pose.rotation(bone)).inv()).magnitude() < 1e-5


def test_vrchats_trackers_keep_their_numbers():
    pose = Poses.t_pose()
    pose.confidence("left_foot")[...] = rig.LOST
    pose.confidence("right_foot")[...] = rig.INFERRED
    sent = {"1/position", "1/rotation", "3/position", "3/rotation", "head/position"}
    assert set(vrchat(pose, head="position")) == sent
    assert set(vrchat(pose, trackers=("chest",), head="none")) == {"6/position", "6/rotation"}


def bodies(*names, source="a", at_s=0.0):
    ids = tuple(name.lower() for name in names)
    return BodyFrame(Origin(source, 1, 0, round(at_s * 1e9)), ids, names, Poses.t_pose(len(names)))


def test_the_first_performer_is_kept_until_they_leave():
    follower = Follower("", 60)
    assert follower.take_bodies([bodies(), bodies("Ada", "Bo")], 10).name == "Ada"
    assert (
        follower.take_bodies([bodies("Bo", "Ada"), bodies("Ada", source="b")], 10.1).name == "Ada"
    )
    assert follower.take_bodies([bodies("Bo")], 10.5) is None
    assert follower.take_bodies([bodies("Bo")], 10.7).name == "Bo"


def test_one_of_the_audience_is_followed_only_by_name():
    house = [bodies("Ann", source=AUDIENCE)]
    assert Follower("", 60).take_bodies(house, 10) is None
    assert Follower("Ann", 60).take_bodies(house, 10).name == "Ann"


def test_a_named_performer_brings_their_own_fingers_and_face():
    follower, origin, ids = Follower("BO", 60), Origin("a", 1, 0, 0), ("ada", "bo")
    assert follower.take_bodies([bodies("Ada")], 10) is None
    assert follower.take_bodies([bodies("Ada", "Bo")], 10).name == "Bo"
    rotations = np.array([quat.identity(2, 15), curls(0)])
    follower.take_hands([HandFrame(origin, ids, rotations, np.eye(2), np.zeros((2, 2), int))], 10)
    mine = FaceFrame(origin, ids, ("Joy",), np.array([[0.1], [0.2]]))
    follower.take_faces([mine, FaceFrame(origin._replace(source="b"), ids, ("A",), np.eye(2))], 10)
    now = follower.take_bodies([bodies("Bo")], 10.1)
    assert (now.hands[0], now.shapes) == (None, {"Joy": 0.2})
    assert_allclose(now.hands[1], curls(0)[1])
    later = follower.take_bodies([bodies("Bo")], 11)
    assert (later.hands, later.shapes) == ((None, None), {"Joy": 0})


@pytest.mark.parametrize("source_hz", [30, 60, 90, 240])
def test_the_rate_is_capped_and_time_rises_through_a_loop(source_hz):
    follower, jitter = Follower("", 60), np.random.default_rng(0).uniform(0, 0.003, 2 * source_hz)
    sent = [
        follower.take_bodies([bodies("Ada", at_s=n / source_hz % 1)], 10 + n / source_hz + late)
        for n, late in enumerate(jitter)
    ]
    seconds = [performance.seconds for performance in sent if performance]
    assert 0 <= len(seconds) - 2 * min(source_hz, 60) <= 2
    assert np.diff(seconds).min() > 0
    assert seconds[-1] == pytest.approx(2, abs=0.06)
