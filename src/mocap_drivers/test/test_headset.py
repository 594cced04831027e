"""The headset driver, on real recordings and through the `openvr` package's own classes."""

import json
import signal
import socket
import time
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.needs import free_port, missing
from harness.processes import wait_for
from mocap_core import quat, rig
from mocap_core.arrays import dot, unit
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.catalog import open_device
from mocap_drivers.headset.decoder import Decoder, Identity, Sighting
from mocap_drivers.headset.recording import is_recording, read_recording
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.udp import Sender

POINTS = [rig.index(joint) for joint in rig.THREE_POINTS]
FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")
HEADER = ",".join(["t", *(f"{d}_{f}" for d in ("head", "left", "right") for f in FIELDS)])
ROW = "0,1.6,0,0,0,0,1" + ",0.2,1,-0.3,0,0,0,1" * 2
LEGS = ["waist", "left_foot", "right_foot"]


def recorded(tmp_path, *lines, **settings):
    (tmp_path / "vr.csv").write_text("\n".join(lines))
    return read_recording(tmp_path / "vr.csv", HeadsetSettings(**settings))


def row_of(*devices):
    return ",".join(map(str, np.hstack([0, *(np.append(p, r.as_quat()) for p, r in devices)])))


def test_a_t_pose_holding_controllers_has_no_rotation(tmp_path):
    """Palms are down and thumbs forward. Each column is a grip axis, in XR's right, up, back."""
    left = Rotation.from_matrix(np.transpose([[0, -1, 0], [1, 0, 0], [0, 0, 1]]))
    right = Rotation.from_matrix(np.transpose([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]))
    eyes = [0, 1.64, -0.1], Rotation.identity()
    row = row_of(eyes, ([-0.8, 1.4, 0], left), ([0.8, 1.4, 0], right))
    pose = recorded(tmp_path, HEADER, row, grip_to_wrist_rotation=(0, 0, 0)).poses[0]
    expected = [[0, 0, 1.58], [-0.02, 0.74, 1.435], [-0.02, -0.74, 1.435]]
    assert_allclose(pose.positions[POINTS], expected, atol=1e-9)
    assert quat.angle_between(pose.rotations, quat.IDENTITY).max() < 1e-6
    # A handle lies across the palm at a slant, so the hand points 30 degrees toward the thumb.
    pose = recorded(tmp_path, HEADER, row).poses[0]
    fingers = Rotation.from_quat(pose.rotations[POINTS[1:]]).apply([[0, 1, 0], [0, -1, 0]])
    assert_allclose(fingers, [[0.5, 0.866, 0], [0.5, -0.866, 0]], atol=1e-3)


def test_the_default_wrist_is_near_steamvrs_own_hand(tmp_path):
    """The left wrist bone of SteamVR's reference hand, as seen from a controller's raw pose."""
    wrist = Rotation.from_quat([-0.078608, -0.920279, 0.379296, -0.055147])
    still = [0, 0, 0], Rotation.identity()
    pose = recorded(tmp_path, HEADER, row_of(still, still, still), controller_pose="raw").poses[0]
    assert np.linalg.norm(pose.position("left_hand") - [-0.164722, 0.034038, 0.036503]) < 0.04
    x, y, z = wrist.apply([0, 0, 1])
    fingers = Rotation.from_quat(pose.rotation("left_hand")).apply([0, 1, 0])
    assert fingers @ [-z, -x, y] > np.cos(np.radians(5))


@pytest.mark.parametrize(
    "name",
    ["openvr-dev", "openvr-grab-left", "openvr-grab-right", "openvr-tracked", "quest-touch-plus"],
)
def test_real_recordings(data, name):
    path = data / "vr" / f"{name}.csv"
    table = np.genfromtxt(path, delimiter=",", skip_header=1)
    kind = "raw" if "openvr" in name else "grip"
    motion = read_recording(path, HeadsetSettings(controller_pose=kind))
    assert is_recording(path) and motion.performer == name and motion.poses.is_valid()
    assert_allclose(motion.times, table[:, 0])
    assert (motion.poses.confidences[:, POINTS] == ~np.isnan(table[:, [1, 8, 15]])).all()
    headset = Rotation.from_quat(table[:, 4:8])
    x, y, z = (table[:, 1:4] + headset.apply([0, -0.06, 0.1])).T
    assert_allclose(motion.poses.position("head"), np.transpose([-z, -x, y]), atol=1e-9)
    x, y, z = headset.apply([0, 0, -1]).T
    gaze = Rotation.from_quat(motion.poses.rotation("head")).apply([1, 0, 0])
    assert_allclose(gaze, np.transpose([-z, -x, y]), atol=1e-9)
    for side, outward in (("left", 1), ("right", -1)):
        # Fingers point away from the elbow, and a palm faces down or inward.
        poses = motion.poses[motion.poses.confidence(f"{side}_hand") > 0]
        hand = Rotation.from_quat(poses.rotation(f"{side}_hand"))
        body = Rotation.from_rotvec(np.outer(quat.yaw(poses.rotation("head")), [0, 0, 1]))
        elbow = poses.position("head") + body.apply([0, 0.2 * outward, -0.45])
        fingers = dot(hand.apply([0, outward, 0]), unit(poses.position(f"{side}_hand") - elbow))
        knuckles = dot(hand.apply([0, 0, 1]), body.apply([0, 0.707 * outward, 0.707]))
        assert np.median(fingers) > 0.3
        # In the other files both controllers are rolled outward, which reads as palms up.
        assert np.median(knuckles) > 0.3 or name not in ("openvr-dev", "quest-touch-plus")


def test_a_recording_plays_at_its_own_times_and_loops(data):
    path, now = data / "vr/openvr-dev.csv", [10**9]
    settings = HeadsetSettings(name="vr", file=path, loop=True, height=1.925)
    device, frames = open_device("headset", settings, lambda: now[0]), []
    while len(frames) < 820:
        frames += device.read(0).trackers
        now[0] += 10**8
    stamps = np.array([frame.origin.stamp_ns for frame in frames[:816]]) / 1e9
    assert_allclose(stamps - 1, np.loadtxt(path, delimiter=",", skiprows=1)[:, 0], atol=1e-8)
    assert frames[815].origin.epoch != frames[816].origin.epoch
    assert_allclose(frames[0].heights, [1.58 * 1.1])


def test_a_spreadsheets_recording(tmp_path):
    lines = [HEADER.upper(), f"5.5,{ROW}", "", f"5.25,{ROW}", "5.75,0,1.6,0,0,0,0,1"]
    motion = recorded(tmp_path, "Take 3", *(s.replace(",", ";").replace(".", ",") for s in lines))
    assert list(motion.times) == [0, 0.25, 0.5]
    assert list(motion.poses.confidences.sum(axis=1)) == [3, 3, 1]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["HIERARCHY"], ":1: not a headset recording"),
        ([HEADER], ":1: no samples"),
        ([HEADER.replace("left_qw", "w")], ":1: expected one column named left_qw"),
        ([HEADER, f"0,{ROW}", f"0.1,{ROW[:-4]}"], ":3: expected a number for right_qz"),
        ([HEADER, "# a note", f"#REF!,{ROW}"], ":3: expected a number for t"),
        ([HEADER, f"0,{ROW}9"], ":2: right_qx to right_qw are not a unit"),
        ([HEADER, f"0,{ROW}", f"11,{ROW}"], ":3: t must be in seconds"),
        ([HEADER, f"0,{ROW.replace('1.6', '160')}"], ":2: head is over 100 m away"),
    ],
)
def test_a_broken_recording_is_explained(tmp_path, lines, cause):
    with pytest.raises(MocapError, match=f"vr.csv{cause}"):
        recorded(tmp_path, *lines)


def test_mutated_recordings_are_read_or_refused(tmp_path, data):
    text, random = (data / "vr/openvr-dev.csv").read_text()[:900], np.random.default_rng(1)
    words, read = ["", ",", "\n", "nan", "1e99", '"', "-", "7"], 0
    for _ in range(300):
        at = random.integers(len(text))
        lines = (text[:at] + random.choice(words) + text[at + 1 :]).split("\n")[:-1]
        try:
            assert recorded(tmp_path, *lines).poses.is_valid()
            read += 1
        except MocapError as error:
            assert "\n" not in str(error)
    assert 20 < read < 280


def test_trackers_are_assigned_by_serial_then_role():
    trackers = {"lhr-1": "left_toes", "chest": "chest", "LHR-4": "none"}
    decoder = Decoder(HeadsetSettings(name="vr", trackers=trackers))
    roles = ["left_foot", "chest", "right_knee", "waist", "camera", "right_knee"]
    devices = [
        Identity("HMD", "head"),
        *(Identity(f"LHR-{n}", role=r) for n, r in enumerate(roles, 1)),
    ]
    sightings = [Sighting(device, np.eye(3, 4), rig.MEASURED) for device in devices]
    capture = decoder.decode(sightings, 1)
    seen = np.array(rig.JOINTS)[capture.trackers[0].poses.confidences[0] > 0]
    assert list(seen) == ["chest", "head", "left_toes", "right_lower_leg"]
    assert [str(problem).split(":")[0] for problem in capture.problems] == [
        "tracker LHR-5 is on no joint",
        "tracker LHR-6 is the second on right_lower_leg",
    ]
    assert not decoder.decode(sightings, 2).problems
    with pytest.raises(MocapError, match="did you mean 'hips'"):
        Decoder(HeadsetSettings(trackers={"LHR-1": "hip"}))


@pytest.fixture
def openvr():
    try:
        import openvr
    except (ImportError, OSError):
        missing("the openvr package")
    return openvr


class Bench:
    """A live driver, and the other end of its stand-in runtime."""

    def __init__(self):
        from mocap_drivers.headset import simulator, stand_in

        self.wear, self.encode = simulator.Gear, stand_in.encode
        port = free_port(socket.SOCK_DGRAM)
        settings = HeadsetSettings(name="vr", runtime="simulated", sim_port=port, rate=500)
        self.device = open_device("headset", settings, time.time_ns)
        self.sender = Sender("127.0.0.1", port)

    def show(self, slots):
        self.sender.put(self.encode(slots))
        return self.device.read(5)

    def sees(self, slots):
        return self.show(slots).trackers[0].poses[0]


@pytest.fixture
def bench(openvr, monkeypatch):
    monkeypatch.setattr("mocap_drivers.headset.steamvr.Unavailable.retry_s", 0.01)
    bench = Bench()
    with bench.sender:
        yield bench
    bench.device.close()


def test_samples_are_evenly_spaced_under_windows_coarse_clock(openvr, monkeypatch):
    slept = [0.0]
    windows = SimpleNamespace(
        sleep=slept.append,
        perf_counter=lambda: sum(slept),
        monotonic=lambda: sum(slept) * 64 // 1 / 64,
    )
    monkeypatch.setattr("mocap_drivers.headset.live.time", windows)
    bench, taken = Bench(), []
    with bench.sender, closing(bench.device):
        slots = bench.wear().slots(Poses.t_pose())
        for _ in range(20):
            assert bench.show(slots).trackers
            taken.append(sum(slept))
    assert_allclose(np.diff(taken), 1 / 500)


def test_a_clip_comes_back_through_openvr(bench, data):
    (motion,) = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    gear, turn = bench.wear(LEGS), quat.about(np.eye(3)[2], 2.0)
    offsets, extras = motion.poses[0].offsets(), [0, 16, 20]
    standing = Poses.from_rotations(np.array([1, 2, 0]), np.tile(turn, (22, 1)), offsets)
    standing.positions[:, 2] += motion.head_height - standing.position("head")[2]
    assert set(bench.sees(gear.slots(standing)).confidences[extras]) == {rig.INFERRED}
    saved = json.dumps(bench.device.calibrate("t"))
    bench.device.restore(None)
    bench.device.restore(json.loads(saved))
    truth = motion.poses[::8]
    seen = Poses.stack([bench.sees(gear.slots(truth[row])) for row in range(len(truth))])
    assert (seen.confidences[:, POINTS + extras] == rig.MEASURED).all()
    assert seen.confidences.sum(axis=1).max() == 6
    error = np.linalg.norm(seen.positions - truth.positions, axis=-1)
    print(error[:, POINTS + extras].max(axis=0))
    assert error[:, POINTS].max() < 1e-4
    assert error[:, extras].max() < 0.05  # The performer's proportions are not the average ones
    assert quat.angle_between(seen.rotations, truth.rotations)[:, POINTS + extras].max() < 1e-3


def test_a_tracker_on_the_wrong_joint_is_refused(bench):
    slots = bench.wear(["waist"]).slots(Poses.t_pose())
    slots[3].controller_type = b"vive_tracker_left_foot"
    bench.show(slots)
    with pytest.raises(MocapError, match=r"SIM-1 is 0\.88 m from where left_foot"):
        bench.device.calibrate("t")
    with pytest.raises(MocapError, match="newer version"):
        bench.device.restore({"version": 2})


def test_devices_that_lose_tracking_or_change_hands(bench, openvr):
    slots = bench.wear().slots(Poses.t_pose())
    slots[1].pose.eTrackingResult = openvr.TrackingResult_Running_OutOfRange
    slots[2].pose.eTrackingResult = openvr.TrackingResult_Fallback_RotationOnly
    assert list(bench.sees(slots).confidences[POINTS]) == [rig.MEASURED, rig.INFERRED, rig.LOST]
    slots[0].pose.bPoseIsValid = False
    slots[1].hand, slots[2].hand = slots[2].hand, slots[1].hand
    slots[1].grip = openvr.HmdMatrix34_t()  # Its model has no grip
    pose = bench.sees(slots)
    assert list(pose.confidences[POINTS]) == [rig.LOST, rig.LOST, rig.INFERRED]
    assert pose.position("right_hand")[1] > 0.6


def test_steamvr_starts_late_quits_crashes_and_comes_back(bench):
    slots, device = bench.wear().slots(Poses.t_pose()), bench.device
    assert [str(problem) for problem in device.read(5).problems] == ["SteamVR is not running"]
    assert device.read(5) == Capture()
    assert "mocap sim headset" in device.explain_silence(False)
    (first,) = bench.show(slots).trackers
    assert "has quit" in str(bench.show([]).problems[0])
    (second,) = bench.show(slots).trackers
    assert "stopped answering" in str(wait_for(lambda: device.read(5).problems)[0])
    (third,) = bench.show(slots).trackers
    assert len({frame.origin.epoch for frame in (first, second, third)}) == 3
    assert first.ids == second.ids == third.ids


def test_the_real_library_says_that_steamvr_is_not_installed(openvr, monkeypatch, tmp_path):
    monkeypatch.setenv("VR_PATHREG_OVERRIDE", str(tmp_path / "none.vrpath"))
    device = open_device("headset", HeadsetSettings(name="vr"), time.time_ns)
    assert "not installed" in str(device.read(1).problems[0])
    assert "not installed" in device.explain_silence(False)
    device.close()


@pytest.mark.filterwarnings("error")
def test_fuzzed_runtime(bench):
    random, frames = np.random.default_rng(2), []
    good = np.frombuffer(bench.encode(bench.wear(LEGS).slots(Poses.t_pose())), np.uint8)
    for _ in range(300):
        data = good.copy()
        data[random.integers(8, len(data), 12)] = random.integers(256, size=12)
        data[8:].view(np.float32)[random.integers(200)] = random.choice([np.nan, np.inf, 1e30])
        bench.sender.put(data[: random.choice([len(data), random.integers(len(data))])].tobytes())
        frames += bench.device.read(5).trackers
    assert len(frames) > 200
    assert all(frame.poses.is_valid() for frame in frames)


def test_the_node_follows_the_simulator_after_garbage(openvr, processes, probe, world, data):
    from mocap_core.ros import state, topics

    frames, port, file = [], free_port(socket.SOCK_DGRAM), data / "vr/openvr-dev.csv"
    state.subscribe_trackers(probe, topics.SOURCE_TRACKERS, frames.extend)
    node = processes.node("mocap_drivers", "headset", world, runtime="simulated", sim_port=port)
    node.wait_for_output("SteamVR is not running")
    with Sender("127.0.0.1", port) as sender:
        sender.put(b"mocapVR1" + bytes(range(200)))
    processes.mocap("sim", "headset", file, "--loop", "--port", port, "--rate", 30)
    wait_for(lambda: len(frames) > 10, "tracked points")
    truth = read_recording(file, HeadsetSettings()).poses.positions[:, POINTS]
    assert np.abs(truth - frames[-1].poses.positions[0, POINTS]).max(axis=(1, 2)).min() < 0.01
    node.send_signal(signal.SIGINT)
    assert node.wait(10) == 0 and "Traceback" not in node.output
