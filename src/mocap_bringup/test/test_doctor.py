"""`mocap doctor` and `mocap calibrate`, on real ports and a real graph."""

import contextlib
import socket
import threading
import time

import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_core.ros import state, topics
from mocap_drivers.udp import Listener, Sender
from mocap_drivers.xsens.simulator import encode_pose
from mocap_msgs.msg import Skeletons

pytestmark = pytest.mark.light


@pytest.fixture
def suit():
    """The port to which a suit sends a T-pose that is off the floor and faces the wrong way."""
    port, done = free_port(socket.SOCK_DGRAM), threading.Event()
    pose = Placement((2, -1, 0.3), 130).apply(Poses.t_pose())

    def send():
        with Sender("127.0.0.1", port) as sender:
            while not done.wait(1 / 30):
                sender.put(*encode_pose(0, round(240 * time.monotonic()), pose))

    thread = threading.Thread(target=send)
    thread.start()
    yield port
    done.set()
    thread.join()


def findings(doctor):
    lines = (line.split(maxsplit=1) for line in doctor.output.splitlines())
    return {text.partition(": ")[0]: (level, text) for level, text in lines}


def test_it_tries_each_device_of_a_show_that_is_not_running(processes, suit, tmp_path):
    with contextlib.closing(Listener("127.0.0.1", 0)) as other:
        ports = {"good": suit, "off": free_port(socket.SOCK_DGRAM), "busy": other.getsockname()[1]}
        sources = [f"- {{type: xsens, name: {name}, port: {port}}}" for name, port in ports.items()]
        sources.append("- {type: bvh, file: gone.bvh}")
        show = tmp_path / "show.yaml"
        show.write_text("\n".join([f"gateway: {{port: {free_port()}}}", "sources:", *sources]))
        doctor = processes.mocap("doctor", show)
        assert doctor.wait(60) == 1
    found = findings(doctor)
    assert {name for name, (level, _) in found.items() if level == "PROBLEM"} == {
        "off",
        "busy",
        "gone",
    }
    assert "1 performing" in found["good"][1]
    assert "nothing arrives" in found["off"][1]
    assert "in use" in found["busy"][1]


def test_it_finds_a_reliable_subscriber_and_a_silent_driver(processes, probe, world):
    driver = processes.node("mocap_drivers", "xsens", world, port=free_port(socket.SOCK_DGRAM))
    probe.create_subscription(Skeletons, topics.SOURCE_SKELETONS, lambda _: None, 10)
    driver.wait_for_output("nothing arrives")
    doctor = processes.mocap("doctor")
    assert doctor.wait(60) == 1
    level, text = findings(doctor)[f"/{world}/sources/skeletons"]
    assert level == "PROBLEM"
    assert f"/{world}/probe gets nothing from /{world}/xsens" in text
    assert "reliable" in text.lower()
    level, text = findings(doctor)[f"/{world}/xsens"]
    assert level == "PROBLEM"
    assert "set host to 0.0.0.0" in text
    assert "bad_packets 0" in text


def test_a_calibration_takes_effect_and_outlives_the_node(processes, probe, world, suit):
    frames = []
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    driver = processes.node("mocap_drivers", "xsens", world, port=suit)
    wait_for(lambda: frames, "a body")
    refused = processes.mocap("calibrate", "--pose", "n", "--delay", 0)
    assert refused.wait(60) == 2
    assert "not in an N pose" in refused.output
    accepted = processes.mocap("calibrate", "xsens", "--delay", 0, "--stature", 1.925)
    assert accepted.wait(60) == 0
    assert "scaled by 1.10" in accepted.output
    wait_for(lambda: abs(frames[-1].poses.position("hips")[0, 0]) < 0.01, "the body at the origin")

    driver.end()
    epoch = frames[-1].origin.epoch
    processes.node("mocap_drivers", "xsens", world, port=suit)
    wait_for(lambda: frames[-1].origin.epoch != epoch, "the restarted driver")
    assert_allclose(frames[-1].poses.positions[0], 1.1 * Poses.t_pose().positions, atol=0.005)
