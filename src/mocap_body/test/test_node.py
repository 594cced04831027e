"""The installed node, through real DDS."""

import itertools
import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")

from harness.processes import wait_for
from mocap_core import rig
from mocap_core.frames import BodyFrame, Origin
from mocap_core.ros import state, topics

from . import scripts as s


def test_every_frame_of_trackers_comes_back_as_bodies(processes, probe, world):
    node = processes.node("mocap_body", "body", world, floor=0.5)
    received = []
    state.subscribe_skeletons(probe, topics.INFERRED_SKELETONS, received.extend)
    publish = state.tracker_publisher(probe, topics.SOURCE_TRACKERS)
    poses, count = s.trackers(np.zeros(2), x=np.array([1, 4]), z=0.5), itertools.count()

    def send(source):
        n = next(count)
        origin = Origin(source, 7, n, 1_700_000_000_000_000_000 + n * 8_000_000, 1, 2)
        publish(BodyFrame(origin, ("a", "b"), ("Zoë", "李"), poses, np.array([s.HEIGHT, 0])))
        return origin

    wait_for(lambda: send("hello") and received)
    sent = [send(source) for _ in range(15) for source in ("left", "right")]
    wait_for(lambda: received[-1].origin == sent[-1])
    assert [frame.origin for frame in received if frame.origin.source != "hello"] == sent
    last = received[-1]
    assert (last.ids, last.names) == (("a", "b"), ("Zoë", "李"))
    for joint in rig.THREE_POINTS:
        assert_allclose(last.poses.position(joint), poses.position(joint), atol=1e-3)
    assert_allclose(last.poses.position("left_toes")[:, 2], 0.5 + s.BALL_HEIGHT, atol=1e-3)

    node.send_signal(signal.SIGINT)
    assert node.wait(10) == 0
    assert "Traceback" not in node.output


def test_a_bad_parameter_is_named(processes, world):
    node = processes.node("mocap_body", "body", world, method="procedual")
    assert node.wait(30) == 2
    assert "did you mean 'procedural'?" in node.output
