"""The Xsens, NatNet and Rokoko nodes, each with its own `mocap sim`, through sockets and DDS."""

import socket
import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.motion_files import read_motions
from mocap_core.ros import state, topics
from mocap_drivers.udp import Listener, Sender

GARBAGE = (b"", b"\7\0\4\0junk", b"\x04\x22\x4d\x18junk", b"MXTP02" + bytes(range(256)))


@pytest.fixture
def heard(probe):
    bodies, objects = [], []
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, bodies.extend)
    state.subscribe_objects(probe, topics.OBJECTS, objects.extend)
    return bodies, objects


@pytest.fixture
def play(processes, data, heard):
    """Runs a simulator until the node has published its body and its prop."""

    def play(driver, port, *options):
        file = data / "xsens/full-body-9-frames.bvh"
        (motion,), (bodies, objects), start_ns = read_motions(file), heard, time.time_ns()
        simulator = processes.mocap("sim", driver, file, "--port", port, "--loop", *options)
        wait_for(lambda: all(each and each[-1].origin.stamp_ns > start_ns for each in heard))
        simulator.end()
        assert bodies[-1].names == (motion.performer,)
        for place in (bodies[-1].poses.position("right_hand"), objects[-1].positions):
            assert abs(motion.poses.position("right_hand") - place).max(axis=1).min() < 0.01

    return play


@pytest.mark.parametrize(("driver", "props"), [("xsens", "--props=1"), ("rokoko", "--props")])
def test_a_listening_node_carries_on_after_garbage(processes, world, play, driver, props):
    port = free_port(socket.SOCK_DGRAM)
    node = processes.node("mocap_drivers", driver, world, port=port, native=True)
    node.wait_for_output("listening")
    with Sender("127.0.0.1", port) as sender:
        for data in GARBAGE:
            sender.put(data)
    node.wait_for_output("[WARN]")
    play(driver, port, props, "--fingers")
    assert node.poll() is None and "Traceback" not in node.output


def test_natnet_outlasts_garbage_a_late_server_and_its_restart(processes, world, play):
    with Listener("127.0.0.1", 0) as impostor:
        port = impostor.getsockname()[1]
        node = processes.node("mocap_drivers", "natnet", world, command_port=port, native=True)
        call, *_ = wait_for(lambda: impostor.take(0.1, time.time_ns))
        for data in GARBAGE:
            impostor.sendto(data, call.sender)
    node.wait_for_output("not NatNet")
    play("natnet", port, "--props", "--version", "3.0", "--fingers")
    play("natnet", port, "--props", "--version", "4.2", "--bones", "world", "--names", "bvh")
    assert node.poll() is None and "Traceback" not in node.output
