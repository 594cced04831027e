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
from mocap_core.poses import Poses
from mocap_core.ros import state, topics
from mocap_msgs.srv import ForPerformer

from . import scripts as s


def test_every_frame_of_trackers_comes_back_as_bodies(processes, probe, world):
    node = processes.node("mocap_body", "body", world, floor=0.5, method="procedural", max_lag=0.0)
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


def test_a_node_that_is_behind_skips_to_the_newest_frame(processes, probe, world):
    processes.node("mocap_body", "body", world, max_lag=0.001)
    received, count = [], itertools.count()
    state.subscribe_skeletons(probe, topics.INFERRED_SKELETONS, received.extend)
    publish = state.tracker_publisher(probe, topics.SOURCE_TRACKERS)
    poses = s.trackers(np.zeros(1))

    def burst():
        for n in itertools.islice(count, 40):
            publish(BodyFrame(Origin("headset", 0, n, n * 8_000_000), ("a",), ("",), poses))
        return n

    wait_for(lambda: burst() and len(received) > 3)
    newest = burst()
    wait_for(lambda: received[-1].origin.sequence == newest)
    assert sum(frame.origin.sequence > newest - 40 for frame in received) < 40


def test_lost_legs_are_filled_and_a_height_is_measured_on_request(processes, probe, world):
    processes.node("mocap_body", "body", world)
    newest, count = {}, itertools.count()
    state.subscribe_skeletons(
        probe,
        topics.INFERRED_SKELETONS,
        lambda frames: newest.update({frame.origin.source: frame for frame in frames}),
    )
    publish_skeletons = state.skeleton_publisher(probe, topics.SOURCE_SKELETONS)
    publish_trackers = state.tracker_publisher(probe, topics.SOURCE_TRACKERS)
    skeletons = Poses.t_pose(2)
    skeletons.confidences[1, rig.index("left_upper_leg") :] = rig.LOST

    def send():
        time = next(count) / 10
        publish_skeletons(s.frame(skeletons, time, "kinect", ids=["whole", "at a desk"]))
        publish_trackers(s.frame(s.trackers(np.zeros(1)), time, ids=["Zoë"], height=1.9))
        return len(newest) == 2

    def thigh():
        return np.linalg.norm(newest["vr"].poses.offsets()[0, rig.index("left_lower_leg")])

    def calibrate(performer):
        answer = client.call_async(ForPerformer.Request(performer=performer))
        wait_for(answer.done)
        return answer.result()

    client = probe.create_client(ForPerformer, "body/calibrate")
    wait_for(lambda: send() and client.service_is_ready())
    assert newest["kinect"].ids == ("at a desk",)
    assert newest["kinect"].poses.confidence("left_foot") == rig.INFERRED

    refused, before = calibrate("Zoe"), thigh()
    assert not refused.success
    assert "did you mean 'Zoë'?" in refused.message
    assert calibrate("Zoë").success
    wait_for(lambda: send() and thigh() / before == pytest.approx(s.HEIGHT / 1.9, rel=0.01))


def test_a_bad_parameter_is_named(processes, world):
    node = processes.node("mocap_body", "body", world, method="procedual")
    assert node.wait(30) == 2
    assert "did you mean 'procedural'?" in node.output
