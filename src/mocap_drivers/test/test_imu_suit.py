"""Bodies from sensors with random headings and mountings."""

import functools
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_core.settings import load
from mocap_drivers.capture import ImuReading
from mocap_drivers.imu.decoder import Decoder
from mocap_drivers.imu.settings import PROTOCOLS, ImuSettings
from mocap_drivers.imu.sim import BONES
from mocap_drivers.imu.simulator import Outfit, encode
from mocap_drivers.imu.suit import Suit
from mocap_drivers.stances import STANCES

RATE, STEP_NS = 50, 20_000_000
SPARSE = (
    "hips",
    "head",
    *(f"{side}_lower_{limb}" for side in rig.SIDES for limb in ("arm", "leg")),
)
ARMS = [bone for bone in BONES if bone.endswith("arm")]


@functools.cache
def clip(path):
    """With the recording's added T-pose left out."""
    (motion,) = read_motions(path)
    return motion.at(np.arange(0.1, motion.duration, 1 / RATE)), motion.head_height


class Wearer:
    """Sensors built with SciPy: any north, and any mounting that `mount` gives."""

    def __init__(self, bones, mount, offsets=rig.REST_OFFSETS, **settings):
        self.bones, self.joints = bones, [rig.index(bone) for bone in bones]
        random = np.random.default_rng(5)
        norths = random.uniform(-3, 3, 1 if settings.get("compass") else len(bones))
        self._norths = Rotation.from_rotvec(np.outer(norths, [0, 0, 1]))
        self._straps = Rotation.concatenate([mount(bone, random) for bone in bones])
        sensors = {bone: bone for bone in bones}
        self.suit = Suit(ImuSettings(name="imu", sensors=sensors, rate=RATE, **settings), offsets)
        self.now_ns = 10**12

    def show(self, rotations, without=()):
        frames = []
        for each in rotations:
            self.now_ns += STEP_NS
            sensed = self._norths * Rotation.from_quat(each[self.joints]) * self._straps
            pairs = zip(self.bones, sensed.as_quat(), strict=True)
            readings = [
                ImuReading(b, self.now_ns, q, None, None) for b, q in pairs if b not in without
            ]
            frames += self.suit.follow(readings).bodies
        return Poses.stack([frame.poses[0] for frame in frames])

    def calibrate(self, stance):
        self.now_ns += 10**9
        self.show([STANCES[stance]] * 2)
        return self.suit.calibrate(stance)

    def degrees_wrong(self):
        truth = Rotation.random(rig.COUNT, 1).as_quat()
        return np.degrees(quat.angle_between(self.show([truth]).rotations[0], truth))[self.joints]


def as_advised(bone, random):
    square = Rotation.from_euler(
        "y", 0 if bone.endswith(("foot", "toes", "hand", "der")) else 90, True
    )
    return Rotation.from_euler("x", random.uniform(-3, 3)) * square


def carelessly(bone, random):
    return Rotation.from_euler("z", random.uniform(-10, 10), True) * as_advised(bone, random)


def anyhow(bone, random):
    return Rotation.random(random_state=random)


def errors(seen, truth):
    """Of the joints about the hips, and of the hips along the floor, in metres."""
    gap = seen.positions - truth.positions
    travel = (gap[:, 0] - gap[0, 0])[:, :2]
    return np.linalg.norm(gap - gap[:, :1], axis=-1), np.linalg.norm(travel, axis=-1)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_clip_comes_back_through_each_protocol(data, protocol):
    truth = clip(data / "cmu/bvh/06_14.bvh.xz")[0][60:110]
    standing = Poses.from_rotations(np.zeros(3), np.array([STANCES["n"]] * 20))
    rows = [standing[row] for row in range(20)] + [truth[row] for row in range(len(truth))]
    sensed = Outfit(rig.JOINTS, seed=7).sense(Poses.stack(rows), RATE)
    settings = ImuSettings(name="imu", sensors={j: j for j in rig.JOINTS}, rate=RATE)
    suit, frames = Suit(settings, truth[0].offsets()), []
    decoders = [Decoder(joint) for joint in rig.JOINTS]
    for number in range(len(rows)):
        readings = []
        for column, decoder in enumerate(decoders):
            piece = encode(protocol, sensed.at(number, column), number, RATE)
            readings += decoder.decode(piece, 10**12 + number * STEP_NS).readings
        frames += suit.follow(readings).bodies
        if number == 19:
            suit.calibrate("n")
    seen = Poses.stack([frame.poses[0] for frame in frames[-len(truth) :]])
    assert errors(seen, truth)[0].max() < 0.001
    assert np.degrees(quat.angle_between(seen.rotations, truth.rotations)).max() < 0.1
    assert (seen.confidences == rig.MEASURED).all()


def test_the_simulator_feels_gravity_and_spin():
    turning = quat.about(np.eye(3)[2], np.arange(5)[:, None] * np.full(rig.COUNT, 2 / RATE))
    sensed = (
        Outfit(["hips"], seed=1).sense(Poses.from_rotations(np.zeros(3), turning), RATE).at(2, 0)
    )
    turn = Rotation.from_quat(sensed.orientation)
    assert_allclose(turn.apply(sensed.acceleration), [0, 0, 9.80665], atol=1e-9)
    assert_allclose(turn.apply(sensed.angular_velocity), [0, 0, 2], atol=1e-9)


@pytest.mark.parametrize("stance", STANCES)
def test_one_pose_and_the_forward_axis_find_heading_and_mounting(stance):
    wearer = Wearer(BONES, as_advised)
    saved = json.dumps(wearer.calibrate(stance))
    assert wearer.degrees_wrong().max() < 1e-4
    restarted = Wearer(BONES, as_advised)
    restarted.suit.restore(json.loads(saved))
    assert restarted.degrees_wrong().max() < 1e-4


def test_before_a_calibration_the_first_pose_is_taken_for_an_n():
    wearer = Wearer(BONES, as_advised)
    assert (wearer.show([STANCES["n"]]).confidences == rig.INFERRED).all()
    assert wearer.degrees_wrong().max() < 1e-4


def test_two_poses_let_arm_sensors_sit_anyhow():
    def askew(bone, random):
        return Rotation.from_rotvec(random.uniform(-0.5, 0.5, 3)) * as_advised(bone, random)

    wearer = Wearer(ARMS, askew)
    wearer.suit.restore(wearer.calibrate("t"))
    assert wearer.degrees_wrong().max() > 10
    wearer.calibrate("n")
    assert wearer.degrees_wrong().max() < 1e-4


def test_a_shared_north_lets_all_but_one_sensor_sit_anyhow():
    def mount(bone, random):
        return Rotation.from_euler("z", 90, True) if bone == "hips" else anyhow(bone, random)

    wearer = Wearer(BONES, mount, compass=True, forward={"hips": "-y"})
    wearer.calibrate("n")
    assert wearer.degrees_wrong().max() < 1e-4


def test_a_calibration_that_cannot_be_right_is_refused():
    with pytest.raises(
        MocapError, match=r"hips that should point forward points up.* x, -x, y, -y"
    ):
        Wearer(["hips"], lambda *_: Rotation.identity()).calibrate("t")
    wearer = Wearer(BONES, as_advised)
    wearer.show([STANCES["t"]], without=["head"])
    with pytest.raises(MocapError, match="no orientation comes from head"):
        wearer.suit.calibrate("t")
    wearer.show([STANCES["n"]])
    with pytest.raises(MocapError, match="left_upper_arm was moving"):
        wearer.suit.calibrate("n")
    for saved in ([], {"version": 1}, {"version": 1, "sensors": {"hips": [0, 0, 0, 0, 0]}}):
        with pytest.raises(MocapError, match="damaged"):
            wearer.suit.restore(saved)


@pytest.mark.parametrize(
    ("name", "bones", "mount", "joints_cm", "drift_percent"),
    [
        pytest.param("07_01.bvh", BONES, as_advised, 2, 6, id="walk"),
        pytest.param("35_01.bvh", BONES, as_advised, 2, 8, id="another walk"),
        pytest.param("09_12.bvh.xz", BONES, as_advised, 2, 8, id="every way"),
        pytest.param("35_01.bvh", BONES, carelessly, 4, 12, id="careless"),
        pytest.param("35_01.bvh", BONES, None, 15, 17, id="average bones"),
        pytest.param("35_01.bvh", SPARSE, as_advised, 9, 15, id="six sensors"),
        pytest.param("35_17.bvh", BONES, as_advised, 3, 32, id="run"),
    ],
)
def test_walking_carries_the_body(data, name, bones, mount, joints_cm, drift_percent):
    """None of these performers was among those on whom the footing was tuned."""
    truth, head_height = clip(data / "cmu/bvh" / name)
    average = rig.REST_OFFSETS * head_height / rig.REST_HEAD_HEIGHT
    offsets = truth[0].offsets() if mount else average
    wearer = Wearer(bones, mount or as_advised, offsets)
    wearer.calibrate("t")
    wearer.now_ns += 10**9
    seen = wearer.show(truth.rotations)
    joints, drift = errors(seen, truth)
    walked = np.linalg.norm(np.diff(truth.position("hips")[:, :2], axis=0), axis=1).sum()
    print(f"{joints.mean():.3f} m at the joints; {drift.max():.2f} m of drift in {walked:.2f} m")
    assert joints.mean() < joints_cm / 100
    assert drift.max() < walked * drift_percent / 100
    assert 0.02 - 1e-9 < seen.positions[..., 2].min() < 0.03
    assert_allclose(seen[-1].offsets()[1:], offsets[1:], atol=1e-9)


@pytest.mark.parametrize("bones", [["head"], ["left_hand"], ["chest"], ["right_toes"], SPARSE])
def test_any_few_sensors_make_a_standing_body(bones):
    wearer, turn = Wearer(bones, as_advised), quat.about(np.eye(3)[2], 2.0)
    wearer.calibrate("n")
    pose = wearer.show([quat.multiply(turn, STANCES["n"])])[0]
    assert pose.is_valid() and pose.confidences.sum() == 11 + len(bones) / 2
    assert_allclose(pose.position("head")[2], 1.58)
    assert pose.position("right_hand")[2] < 0.95
    assert_allclose(quat.yaw(pose.rotation("hips")), 0 if bones == ["left_hand"] else 2)


def test_a_glitch_does_not_move_the_body():
    wearer, glitch = Wearer(BONES, as_advised), STANCES["t"].copy()
    wearer.calibrate("t")
    glitch[rig.index("left_upper_leg") :] = quat.about(np.eye(3)[1], 1.0)
    assert_allclose(wearer.show([glitch]).position("hips")[:, :2], 0, atol=1e-9)


def test_a_silent_sensor_is_inferred_until_it_is_back():
    wearer = Wearer(BONES, as_advised)
    wearer.calibrate("t")
    seen = wearer.show([STANCES["t"]] * 20, without=["left_upper_arm"])
    assert len(seen) == 20
    assert list(seen.confidence("left_upper_arm")) == [rig.MEASURED] * 7 + [rig.INFERRED] * 13
    assert (wearer.show([STANCES["t"]]).confidence("left_upper_arm") == rig.MEASURED).all()


def test_sensors_out_of_step_are_brought_to_one_time():
    suit = Suit(ImuSettings(name="imu", sensors={"hips": "a", "head": "b"}), rig.REST_OFFSETS)
    facing, frames = Rotation.from_euler("y", 90, degrees=True), []
    for ms in range(2000):
        turn = (Rotation.from_euler("z", max(ms - 203, 0) / 500) * facing).as_quat()
        due = [name for name, period in (("hips", 7), ("head", 100)) if ms % period == 0]
        frames += suit.follow(
            [ImuReading(n, 10**12 + ms * 10**6, turn, None, None) for n in due]
        ).bodies
    assert set(np.diff([frame.origin.stamp_ns for frame in frames])) == {16_666_667}
    for frame in frames[20:]:
        expected = quat.about(np.eye(3)[2], ((frame.origin.stamp_ns - 10**12) / 1e6 - 203) / 500)
        assert quat.angle_between(frame.poses.rotations[0, :6], expected).max() < 1e-6


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({}, "sensors is missing"),
        ({"sensors": {"my bat": "a"}}, "names a topic"),
        ({"sensors": {"hips": "a", "head": "a"}}, "a port of its own"),
        ({"sensors": {"hips": "a"}, "forward": {"head": "x"}}, "no sensor is on"),
        ({"sensors": {"hips": "a"}, "forward": {"hips": "up"}}, "unknown axis"),
        ({"sensors": {"hips": "a"}, "configure": True}, "needs a baud"),
    ],
)
def test_bad_settings(values, cause):
    with pytest.raises(MocapError, match=cause):
        load(ImuSettings, values)
