"""The Kinect's packages, recordings, stand-in runtime and node."""

import contextlib
import ctypes
import itertools
import json
import socket
import sys
import time
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.errors import MocapError
from mocap_drivers.capture import Capture
from mocap_drivers.kinect import formats, packages, sdk, stand_in
from mocap_drivers.kinect.device import open_device
from mocap_drivers.kinect.recordings import read_any_recording, read_tape
from mocap_drivers.kinect.sensor import Sensor
from mocap_drivers.kinect.settings import KinectSettings
from mocap_drivers.udp import Sender

WAVE = "kinect/Ges01_wavehand.csv"


@pytest.fixture(autouse=True)
def without_old_names():
    yield
    vars(np).pop("object", None)
    vars(time).pop("clock", None)


@pytest.fixture(scope="module")
def rows(data):
    return (data / WAVE).read_text().splitlines()[:20]


@pytest.fixture(scope="module")
def frames(data):
    return read_tape(data / WAVE).frames[:20]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Writes a package with the faults of the published ones."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(package, last_line=""):
        (folder := tmp_path / package).mkdir()
        (folder / "__init__.py").touch()
        (folder / f"{packages.PACKAGES[package]}.py").write_bytes(
            b"# -*- coding: mbcs -*-\r\n"
            b"import numpy.distutils.system_info as sysinfo\r\n"
            b"required_size = 64 + sysinfo.platform_bits / 4\r\n"
            b"assert sizeof(tagSTATSTG) == 72, sizeof(tagSTATSTG)\r\n"
            b"from comtypes import _check_version; _check_version('')\r\n"
            b"FrameSourceTypes_Body = 32\r\n" + last_line.encode()
        )
        (folder / "PyKinectRuntime.py").write_text(
            f"import numpy, time\nfrom {package} import {packages.PACKAGES[package]} as api\n"
            "def PyKinectRuntime(sources):\n"
            "    time.clock(), numpy.object\n"
            "    return __package__, sources == api.FrameSourceTypes_Body\n"
        )

    yield write
    for name in [name for name in sys.modules if name.startswith("pykinect2")]:
        del sys.modules[name]


def test_the_newer_package_is_preferred_and_mended(install):
    install("pykinect2")
    install("pykinect2024")
    assert packages.open_sensor() == ("pykinect2024", True)


def test_the_older_package_is_mended_too(install):
    install("pykinect2024", "raise OSError")
    install("pykinect2")
    assert packages.open_sensor() == ("pykinect2", True)


def test_a_missing_runtime_is_named(install):
    install("pykinect2024", "raise OSError('no module Kinect20')")
    with pytest.raises(MocapError, match=r"no module Kinect20.*Runtime 2\.0"):
        packages.open_sensor()


def test_the_stand_in_has_the_packages_traps(frames):
    with pytest.raises(KeyError, match="object"):
        stand_in.as_sdk_frame(frames[0])
    packages.restore_old_names()
    nobody, *_, body = stand_in.as_sdk_frame(frames[0]).bodies
    assert (nobody.tracking_id, hasattr(nobody, "joints")) == (-1, False)
    with pytest.raises(MemoryError):
        list(body.joints)
    with pytest.raises(TypeError):
        len(body.joint_orientations)


def test_real_ctypes_pointers_are_read(frames):
    class Point(ctypes.Structure):
        _fields_ = tuple((axis, ctypes.c_float) for axis in "xyz")

    class Joint(ctypes.Structure):
        _fields_ = (
            ("JointType", ctypes.c_int),
            ("Position", Point),
            ("TrackingState", ctypes.c_int),
        )

    packages.restore_old_names()
    frame, points = stand_in.as_sdk_frame(frames[0]), frames[0].bodies[0].positions
    joints = (Joint * 25)(*(Joint(n, Point(*point), n % 3) for n, point in enumerate(points)))
    frame.bodies[-1].joints = ctypes.cast(joints, ctypes.POINTER(Joint))
    (body,) = sdk.copy_frame(frame).bodies
    assert_allclose(body.positions, points, atol=1e-6)
    assert body.states.tolist() == [n % 3 for n in range(25)]


@pytest.fixture
def old_sensor(frames):
    """As pykinect2 0.1.0: always a new frame, by its own account, and no time on any."""
    packages.restore_old_names()
    now, newest = itertools.count(10**12, 10**9 // 30), []
    runtime = SimpleNamespace(
        has_new_body_frame=lambda: True,
        get_last_body_frame=lambda: SimpleNamespace(
            bodies=newest[-1].copy(), floor_clip_plane=None
        ),
    )

    def open_and_watch(saved=None, scale=1.0):
        sensor = Sensor(runtime, KinectSettings(name="k"), lambda: next(now), "it", "")
        sensor.restore(saved)
        capture = Capture()
        for frame in frames:
            body = frame.bodies[0]._replace(positions=frame.bodies[0].positions * scale)
            newest.append(stand_in.as_sdk_frame(frame._replace(bodies=[body])).bodies)
            for _ in range(2):
                capture.extend(sensor.read(0))
        return sensor, capture

    return open_and_watch


def test_each_frame_of_the_old_package_counts_once(old_sensor):
    _, capture = old_sensor()
    assert (capture.packets, len(capture.bodies), capture.lost) == (20, 6, 0)


def test_a_calibration_keeps_the_guessed_floor_for_the_next_start(old_sensor):
    sensor, _ = old_sensor()
    saved = json.loads(json.dumps(sensor.calibrate("n")))
    assert_allclose(
        old_sensor(saved, scale=1.2)[0].calibrate("n")["floor"][3], 1.2 * saved["floor"][3]
    )
    kept, fresh = (old_sensor(each, 1.2)[1].bodies[-1].poses for each in (saved, None))
    assert kept.position("left_toes")[0, 2] < -0.15 < 0 < fresh.position("left_toes")[0, 2]
    for bad, words in (
        ({"version": 2}, "newer"),
        ([], "damaged"),
        (saved | {"floor": 1}, "damaged"),
    ):
        with pytest.raises(MocapError, match=words):
            sensor.restore(bad)


def test_a_recording_loops_on_time_and_survives_a_jump_of_the_clock(tmp_path, rows, frames):
    (file := tmp_path / "wave.csv").write_text("\n".join(rows[:4]))
    now = [10**12]
    device = open_device(KinectSettings(name="k", file=file, loop=True), lambda: now[0])

    def read(count):
        found = []
        while len(found) < count:
            found += device.read(0).bodies
            now[0] += 10**7
        return found

    first, second, _ = read(4), read(4), now.__setitem__(0, 10**11)
    assert first[0].names == ("wave",)
    assert [f.origin.stamp_ns - 10**12 for f in first] == [f.time_ns for f in frames[:4]]
    assert second[0].origin.stamp_ns - first[-1].origin.stamp_ns == 10**9 // 30
    assert len({frame.origin.epoch for frame in first + second}) == 2
    assert_allclose(second[3].poses.positions, first[3].poses.positions)
    assert read(1)[0].origin.stamp_ns == 10**11
    assert not device.finished

    device = open_device(KinectSettings(name="k", file=file), lambda: now[0])
    read(4)
    assert (device.plays_once, device.finished, device.read(0).packets) == (True, True, 0)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda rows: ["Take 1", "time," + "x,y,z,state," * 25, *rows, "", ",,,"],
        lambda rows: [row.replace(",", ";").replace(".", ",") for row in rows],
        lambda rows: [",".join(f'"{cell}"' for cell in row.split(",")) for row in rows],
        lambda rows: [row.replace(",", "\t") for row in reversed(rows)],
        lambda rows: [*rows, rows[0], rows[1][:200]],
    ],
)
def test_csv_as_people_save_it(tmp_path, rows, frames, rewrite):
    (file := tmp_path / "take").write_text("\r\n".join(rewrite(rows)), "utf-16")
    read = read_tape(file).frames
    assert [frame.time_ns for frame in read] == [frame.time_ns for frame in frames]
    assert_allclose(read[7].bodies[0].positions, frames[7].bodies[0].positions)


@pytest.mark.parametrize(
    ("rewrite", "words"),
    [
        (lambda rows: [rows[0], rows[1][:300], rows[2]], r"take:2: \d+ cells"),
        (lambda rows: [rows[0].replace(",2,", ",7,", 1)], "take:1: .*tracking state"),
        (lambda rows: [rows[0].replace(",2,", ",x,", 1)], "number for SpineBase state"),
        (lambda rows: [f"{n},{row.partition(',')[2]}" for n, row in enumerate(rows)], "100 ns"),
        (lambda rows: ['{"t_ms": 0, "joints": [[1, 2, 3]]}'], "joints must be 25 by 7"),
        (lambda rows: ['{"t_ms": 0}'], "nobody"),
        (
            lambda rows: [json.dumps({"t_ms": 0, "joints": [[0, 50 * n, 0] for n in range(25)]})],
            "metres",
        ),
        (lambda rows: ["hello"], "not a motion file"),
    ],
)
def test_a_broken_recording_is_explained(tmp_path, rows, rewrite, words):
    (file := tmp_path / "take").write_text("\n".join(rewrite(rows)) + "\n")
    with pytest.raises(MocapError, match=words):
        read_any_recording(file)


def test_no_mutated_recording_raises_anything_else(tmp_path, rows, frames):
    random, file = np.random.default_rng(2), tmp_path / "take"
    texts = "\n".join(rows[:2]), "".join(map(formats.to_json_lines, frames[:2]))
    pieces = ["NaN", "1e999", "-", "[", "]", "{", '"', ",", "\n", "null", "9" * 400, "\u00b2", ""]
    for text in texts * 100:
        for at in random.integers(len(text) if random.random() < 0.7 else 60, size=2):
            text = text[:at] + random.choice(pieces) + text[at + random.integers(12) :]
        file.write_text(text)
        with contextlib.suppress(MocapError):
            assert all(each.poses.is_valid() for each in read_any_recording(file).motions)


def test_the_node_carries_on_after_garbage(processes, world, probe, data):
    from mocap_core.ros import qos, state, topics
    from mocap_msgs.msg import Hands, Leans

    port, bodies, hands, leans = free_port(socket.SOCK_DGRAM), [], [], []
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, bodies.extend)
    probe.create_subscription(Hands, "sources/hands", hands.append, qos.STATE)
    probe.create_subscription(Leans, "sources/leans", leans.append, qos.STATE)
    node = processes.node("mocap_drivers", "kinect", world, runtime="simulated", sim_port=port)
    node.wait_for_output("listening to")
    nowhere = json.dumps({"t_ms": 1e14, "joints": [[1e9] * 3] * 25}).encode()
    with Sender(stand_in.HOST, port) as sender:
        for garbage in (b"", b"\xff" * 999, b'{"t_ms": NaN}', nowhere):
            sender.put(garbage)
    node.wait_for_output("no usable position")
    clip = data / "xsens/full-body-9-frames.bvh"
    processes.mocap("sim", "kinect", clip, clip, "--loop", "--port", port, "--tilt", 20)
    wait_for(lambda: bodies and hands and leans, "bodies, hands and leans")
    assert bodies[0].names == ("kinect", "kinect 2")
    assert tuple(hands[0].ids) == tuple(leans[0].ids) == bodies[0].ids
    assert abs(bodies[0].poses.positions[..., 2].min()) < 0.1
    assert 0 <= time.time() - bodies[0].origin.stamp_ns / 1e9 < 30
    node.terminate()
    assert node.wait(10) == 0
    assert "Traceback" not in node.output
