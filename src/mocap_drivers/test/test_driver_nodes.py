"""Each driver as a process, through real DDS and real sockets."""

import signal
import socket
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")

from rosgraph_msgs.msg import Clock

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_core.ros import messages, state, topics
from mocap_drivers.udp import Sender
from mocap_drivers.xsens.simulator import encode_name, encode_pose


@pytest.fixture
def start(processes, world):
    return lambda driver, **settings: processes.node("mocap_drivers", driver, world, **settings)


def listen(probe, trackers=False):
    frames = []
    if trackers:
        state.subscribe_trackers(probe, topics.SOURCE_TRACKERS, frames.extend)
    else:
        state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    return frames


def stops_quietly(node):
    node.send_signal(signal.SIGINT)
    return node.wait(10) == 0 and "Traceback" not in node.output


def test_a_clip_waits_for_its_subscriber_and_arrives_whole(start, probe, data):
    file = data / "xsens/full-body-9-frames.bvh"
    (motion,) = read_motions(file)
    node = start("bvh", file=file, position=[1.0, 2.0, 0.0])
    node.wait_for_output("waiting for a subscriber")
    frames = listen(probe)
    node.wait_for_output("has ended")
    wait_for(lambda: len(frames) == len(motion.times), "every frame")
    assert {(f.origin.source, f.names) for f in frames} == {("bvh", ("full-body-9-frames",))}
    stamps = np.array([frame.origin.stamp_ns for frame in frames])
    assert_allclose((stamps - stamps[0]) / 1e9, motion.times, atol=1e-9)
    positions = np.array([frame.poses.positions[0] for frame in frames])
    assert_allclose(positions - [1, 2, 0], motion.poses.positions, atol=1e-5)
    assert stops_quietly(node)


def test_a_clip_loops_as_trackers(start, probe, data):
    file, frames = data / "xsens/full-body-9-frames.bvh", listen(probe, trackers=True)
    start("bvh", file=file, loop=True, publish="trackers", name="tape", performer="Zoë")
    wait_for(lambda: len({frame.origin.epoch for frame in frames}) > 2, "three loops")
    assert (frames[0].origin.source, frames[0].names) == ("tape", ("Zoë",))
    assert frames[0].poses.confidences.sum() == 3
    assert_allclose(frames[0].heights, read_motions(file)[0].head_height, rtol=1e-6)


def test_a_missing_file_is_named(start, tmp_path):
    node = start("bvh", file=tmp_path / "gone.bvh")
    assert node.wait(30) == 2
    assert "gone.bvh" in node.output
    assert "Traceback" not in node.output


def test_a_scripted_performer_follows_simulated_time_even_backward(start, probe):
    frames = listen(probe, trackers=True)
    node = start("scripted", act="shoot", performer="Ada", height=1.925, use_sim_time=True)
    clock = probe.create_publisher(Clock, "/clock", 10)

    def frame_at(seconds):
        def arrived():
            clock.publish(Clock(clock=messages.to_time(next(ticks))))
            return [frame for frame in frames if 0 <= frame.origin.stamp_ns / 1e9 - seconds < 20]

        ticks = iter(range(seconds * 10**9, (seconds + 20) * 10**9, 10**7))
        return wait_for(arrived, f"a frame at {seconds} s")[0]

    later, earlier = frame_at(500), frame_at(100)
    assert later.origin.epoch != earlier.origin.epoch
    assert later.names == ("Ada",)
    assert_allclose(later.heights, [1.58 * 1.1], rtol=1e-6)
    assert stops_quietly(node)


def test_xsens_says_what_is_wrong_and_then_carries_on(start, probe):
    port, frames = free_port(socket.SOCK_DGRAM), listen(probe)
    node = start("xsens", port=port, yaw=90)
    node.wait_for_output("nothing arrives")
    assert "set host to 0.0.0.0" in node.output
    with Sender("localhost", port) as mvn:
        mvn.put(b"MXTP05" + bytes(2000))
        node.wait_for_output("type 05")

        def send():
            sample = round(time.monotonic() * 240)
            for data in (encode_name(3, "Zoë"), b"", *encode_pose(3, sample, Poses.t_pose())):
                mvn.put(data)
            return frames

        frame = wait_for(send, "a body")[0]
    assert (frame.origin.source, frame.ids, frame.names) == ("xsens", ("3",), ("Zoë",))
    assert_allclose(frame.poses.position("left_hand"), [[-0.73, 0, 1.42]], atol=1e-6)
    assert 0 <= time.time() - frame.origin.stamp_ns / 1e9 < 30
    assert stops_quietly(node)


def test_a_busy_port_is_named(start):
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        port = other.getsockname()[1]
        node = start("xsens", port=port)
        assert node.wait(30) == 2
    assert f"UDP port {port} of 127.0.0.1: it is in use" in node.output
