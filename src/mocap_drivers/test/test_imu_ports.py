"""The IMU driver on real pseudo-terminals."""

import contextlib
import signal
import termios
import time

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose

from harness.processes import wait_for
from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.catalog import open_device
from mocap_drivers.imu import witmotion, xbus
from mocap_drivers.imu.settings import ImuSettings
from mocap_drivers.imu.simulator import Sensed, encode
from mocap_drivers.imu.terminal import Terminal, claimed

UPRIGHT = Sensed(quat.about(np.eye(3)[1], np.pi / 2), np.zeros(3), np.array([-9.8, 0, 0]))


class Desk(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.ports = folder, {}
        self.callback(lambda: [port.close() for port in self.ports.values()])

    def plug(self, name):
        self.ports[name] = Terminal(self.folder / name)
        return self.ports[name]

    def drive(self, *names, **settings):
        sensors = {name: str(self.folder / name) for name in names}
        settings = ImuSettings(name="imu", sensors=sensors, **settings)
        self.device = open_device("imu", settings, time.time_ns)
        self.callback(self.device.close)

    def until(self, condition, **protocols):
        """Keeps the named sensors sending, and returns all that came until the condition held."""
        capture = Capture()

        def step():
            number = round(time.monotonic() * 1000)
            for name, protocol in protocols.items():
                self.ports[name].write(encode(protocol, UPRIGHT, number, 1000))
            capture.extend(self.device.read(0))
            return condition(capture)

        wait_for(step)
        return capture


@pytest.fixture
def desk(tmp_path):
    with Desk(tmp_path) as desk:
        yield desk


def says(words):
    return lambda capture: any(words in str(problem) for problem in capture.problems)


def hears(*names):
    return lambda capture: {reading.sensor for reading in capture.readings} >= set(names)


def test_sensors_are_plugged_in_late_unplugged_and_plugged_in_again(desk):
    def head_is(confidence):
        return lambda c: c.bodies and c.bodies[-1].poses.confidence("head") == confidence

    all_three = {"hips": "xbus", "head": "witmotion", "bat": "witmotion_ble"}
    desk.drive(*all_three)
    desk.until(says("hips: cannot open"))
    assert "there is no such port" in desk.device.explain_silence(False)
    for name in all_three:
        desk.plug(name)
    desk.until(hears(*all_three), **all_three)
    desk.device.calibrate("n")
    desk.until(head_is(rig.MEASURED), **all_three)
    desk.ports.pop("head").close()
    desk.until(lambda c: says("head: cannot open")(c) and head_is(rig.INFERRED)(c), hips="xbus")
    desk.plug("head")
    desk.until(lambda c: says("head is back")(c) and head_is(rig.MEASURED)(c), **all_three)
    assert [port.read() for port in desk.ports.values()] == [b""] * 3, "nothing is ever written"


def test_the_speed_is_found(desk, monkeypatch):
    monkeypatch.setattr("mocap_drivers.imu.port.LISTEN_S", 0.2)
    port = desk.plug("bat")
    desk.drive("bat")

    def send_at_9600(capture):
        is_right = termios.tcgetattr(port.descriptor)[4] == termios.B9600
        port.write(encode("witmotion", UPRIGHT, 0, 10) * 3 if is_right else b"\x00\x80\xf8" * 9)
        return capture.readings

    capture = desk.until(send_at_9600)
    assert says("check baud")(capture) and not capture.bodies


def test_a_port_is_not_shared_and_a_misspelt_joint_is_noticed(desk):
    desk.plug("left_fot")
    desk.drive("left_fot")
    desk.until(says("did you mean 'left_foot'"))
    desk.until(hears("left_fot"), left_fot="xbus")
    desk.drive("left_fot")
    desk.until(says("another program has it open"))


def test_a_simulator_replaces_only_the_links_that_a_dead_one_left(desk):
    (desk.folder / "hips").symlink_to("/dev/pts/99999")
    (desk.folder / "head").write_text("mine")
    assert not desk.plug("hips").has_reader
    with pytest.raises(MocapError, match="head: File exists"):
        desk.plug("head")
    refused = pytest.raises(MocapError, match="another simulator")
    with claimed(desk.folder), refused, claimed(desk.folder):
        pass


def test_a_witmotion_is_configured_on_request(desk):
    port, written = desk.plug("bat"), bytearray()
    desk.drive("bat", protocol="witmotion", baud=9600, configure=True)
    desk.until(lambda _: written.extend(port.read()) or len(written) >= 20)
    assert written == b"".join(witmotion.configuration(9600))
    desk.until(hears("bat"), bat="witmotion")


@pytest.mark.parametrize("refuses", [False, True])
def test_an_xsens_is_configured_step_by_step(desk, refuses):
    port, requests, framer = desk.plug("bat"), [], xbus.framer()

    def answer(_):
        for request in framer.frames(port.read()):
            requests.append(request[2])
            if refuses and request[2] == 0xC0:
                port.write(xbus.message(0x42, b"\x04"))
            elif len(requests) > 1:  # The first is lost, as in a busy stream
                port.write(xbus.message(request[2] + 1))
        return 0x10 in requests

    desk.drive("bat", protocol="xbus", baud=115200, configure=True)
    capture = desk.until(answer, bat="xbus")
    capture.extend(desk.until(hears("bat"), bat="xbus"))
    assert list(dict.fromkeys(requests)) == [0x30, 0xC0, 0x10]
    assert says("Xbus error 0x04")(capture) == refuses


def test_the_node_follows_the_simulator_after_garbage(desk, processes, probe, world, data):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Imu

    from mocap_core.ros import state, topics

    frames, readings, file = [], [], data / "cmu/bvh/07_01.bvh"
    bones = ["hips", "left_upper_leg"]
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    probe.create_subscription(Imu, "imu/hips", readings.append, qos_profile_sensor_data)
    sensors = {bone: str(desk.folder / bone) for bone in bones}
    noisy = desk.plug("hips")
    pairs = [f"{bone}={port}" for bone, port in sensors.items()]
    node = processes.node("mocap_drivers", "imu", world, sensors=pairs, skeleton=file)
    wait_for(lambda: noisy.has_reader, "the node")
    noisy.write(np.random.default_rng(0).bytes(2000))
    desk.ports.pop("hips").close()

    options = "--loop", "--folder", desk.folder, "--stand", 1.5, "--bones", *bones
    sim = processes.mocap("sim", "imu", file, "--protocol", "xbus", *options)
    sim.wait_for_output("standing")
    (entry,) = yaml.safe_load(sim.output.split("standing in")[0])["sources"]
    assert entry == {"type": "imu", "performer": "07_01", "skeleton": str(file), "sensors": sensors}

    def strides():
        poses = [frame.poses for frame in frames]
        found = [p for p in poses if quat.angle_between(p.rotations[0, 14], quat.IDENTITY) > 0.4]
        return len(found) > 10 and found

    seen, truth = Poses.stack(wait_for(strides, "a step")), read_motions(file)[0].poses
    wrong = quat.angle_between(truth.rotations, seen.rotations)[..., [0, 14]]
    assert np.degrees(np.median(wrong.max(axis=-1).min(axis=-1))) < 2
    assert_allclose(seen[-1, 0].offsets(), truth[0].offsets(), atol=1e-4)
    wait_for(lambda: readings, "a sensor_msgs/Imu")
    assert readings[0].header.frame_id == "hips"
    for process in (node, sim):
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == 0 and "Traceback" not in process.output
    assert not (desk.folder / "hips").is_symlink()
