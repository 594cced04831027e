"""Frames through real DDS."""

import dataclasses
import signal
import sys
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")

import rclpy
from builtin_interfaces.msg import Time
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header

from harness.processes import wait_for
from mocap_core import rig
from mocap_core.frames import BodyFrame, Origin
from mocap_core.poses import Poses
from mocap_core.ros import messages, qos, state
from mocap_core.ros.spinning import spinning
from mocap_msgs.msg import Skeletons, SourceFrame

ORIGIN = Origin("suit", epoch=7, sequence=3, stamp_ns=1_700_000_000_123_456_789)


def crowd(count):
    poses = Poses.t_pose(count)
    poses.positions[..., 0] += np.arange(count)[:, None]
    ids = tuple(map(str, range(count)))
    return BodyFrame(ORIGIN, ids, tuple(f"Zoë {id}" for id in ids), poses, np.full(count, 1.6))


def connect(probe, subscribe, publisher):
    received = []
    subscribe(probe, "topic", received.extend)
    publish = publisher(probe, "topic")
    wait_for(lambda: probe.count_subscribers("topic"))
    return publish, received


def test_a_crowd_travels_in_parts_that_stand_alone(probe):
    publish, received = connect(probe, state.subscribe_skeletons, state.skeleton_publisher)
    publish(crowd(60))
    wait_for(lambda: len(received) == 3)
    assert [frame.origin for frame in received] == [
        ORIGIN._replace(part=n, parts=3) for n in range(3)
    ]
    assert [len(frame.poses) for frame in received] == [25, 25, 10]
    assert received[2].names[-1] == "Zoë 59"
    assert_allclose(received[2].poses.position("head")[-1], [59, 0, 1.58], rtol=1e-6)


def test_trackers_carry_only_the_tracked_joints():
    frame = crowd(2)
    points = frame.poses.only(rig.THREE_POINTS)
    (message,) = messages.to_trackers(
        BodyFrame(ORIGIN, frame.ids, frame.names, points, frame.heights)
    )
    assert message.joints == list(rig.THREE_POINTS)
    back = messages.from_trackers(message)
    assert_allclose(back.poses.positions, points.positions, rtol=1e-6)
    assert_allclose(back.poses.confidences, points.confidences)
    assert_allclose(back.heights, [1.6, 1.6], rtol=1e-6)


def test_bad_frames_are_neither_published_nor_handed_on(probe):
    publish, received = connect(probe, state.subscribe_skeletons, state.skeleton_publisher)
    foreign = probe.create_publisher(Skeletons, "topic", qos.STATE)
    broken = crowd(1)
    broken.poses.positions[0, 5, 1] = np.nan
    publish(broken)
    short, zeroed = (next(messages.to_skeletons(crowd(1))) for _ in range(2))
    short.positions.pop()
    zeroed.rotations[3] = 0
    for message in (short, zeroed, *messages.to_skeletons(crowd(2))):
        foreign.publish(message)
    wait_for(lambda: received)
    assert [len(frame.poses) for frame in received] == [2]


def test_one_wake_drains_the_whole_queue(probe):
    batches = []
    publish = state.skeleton_publisher(probe, "topic")

    def publish_more_while_busy(frames):
        batches.append(len(frames))
        if len(batches) == 1:
            for _ in range(100):
                publish(crowd(1))

    state.subscribe_skeletons(probe, "topic", publish_more_while_busy)
    wait_for(lambda: probe.count_subscribers("topic"))
    publish(crowd(1))
    wait_for(lambda: sum(batches) == 101)
    assert batches == [1, 100]


NODE = """
from rclpy.node import Node
from mocap_core.ros.node import run_node

def create():
    node = Node("example")
    node.create_timer(0.01, lambda: {})
    return node

run_node(create)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_a_node_quietly(processes, number):
    node = processes.start(sys.executable, "-c", NODE.format("print('up', flush=True)"))
    node.wait_for_output("up")
    node.send_signal(number)
    assert node.wait(10) == 0
    assert set(node.output.split()) == {"up"}


def test_a_failing_callback_ends_the_node_so_that_it_can_be_restarted(processes):
    node = processes.start(sys.executable, "-c", NODE.format("1 / 0"))
    assert node.wait(30) == 1
    assert "ZeroDivisionError" in node.output


@pytest.mark.parametrize("source", ["", "a", "abc", "abcd", "Zoë's suit"])
@pytest.mark.parametrize("count", [1, 3])
def test_our_serialisation_agrees_with_rclpy(source, count):
    frame = dataclasses.replace(
        crowd(count), origin=ORIGIN._replace(source=source, part=2, parts=5)
    )
    arrays = {key: value.ravel().tolist() for key, value in vars(frame.poses).items()}
    message = Skeletons(rig=rig.NAME, ids=list(frame.ids), names=list(frame.names), **arrays)
    message.header = Header(stamp=Time(sec=1_700_000_000, nanosec=123_456_789), frame_id="world")
    message.frame = SourceFrame(source=source, epoch=7, sequence=3, part=2, parts=5)

    (ours,) = messages.to_skeleton_bytes(frame)
    assert deserialize_message(ours, Skeletons) == message

    read, theirs = messages.skeleton_bytes_reader(), serialize_message(message)
    for back in (read(theirs), read(theirs), messages.from_skeletons(message)):
        assert (back.origin, back.ids, back.names) == (frame.origin, frame.ids, frame.names)
        assert_allclose(back.poses.positions, frame.poses.positions, rtol=1e-6)
    message.names = ["renamed"] * count
    assert read(serialize_message(message)).names == ("renamed",) * count
    for length in range(2, len(ours), 7):
        with pytest.raises(messages.BadFrame):
            read(ours[:length])


def test_the_fast_lane_follows_subscriptions_that_come_and_go(probe):
    node = rclpy.create_node("fast", namespace=probe.get_namespace(), context=probe.context)
    wanted, held, lanes, slow = threading.Event(), [], [], set()

    def follow():
        slow.add(threading.current_thread())
        if wanted.is_set() and not held:
            held.append(
                state.subscribe_skeletons(
                    node, "topic", lambda _: lanes.append(threading.current_thread())
                )
            )
        elif held and not wanted.is_set():
            node.destroy_subscription(held.pop())

    node.create_timer(0.01, follow)
    publish = state.skeleton_publisher(probe, "topic")
    with spinning(node):
        for _ in range(3):
            wanted.set()
            wait_for(lambda: publish(crowd(1)) or len(lanes) >= 5)
            wanted.clear()
            wait_for(lambda: publish(crowd(1)) or not probe.count_subscribers("topic"))
            assert not slow & set(lanes)
            lanes.clear()


def test_the_fast_lane_drains_and_takes_turns_with_timers(probe):
    node = rclpy.create_node("fast", namespace=probe.get_namespace(), context=probe.context)
    busy, overlaps, batches, ticks = threading.Lock(), [], [], []

    def work(log, entry):
        overlaps.append(busy.locked())
        with busy:
            time.sleep(0.005)
        log.append(entry)

    state.subscribe_skeletons(node, "topic", lambda frames: work(batches, len(frames)))
    node.create_timer(0.002, lambda: work(ticks, None))
    publish = state.skeleton_publisher(probe, "topic")
    wait_for(lambda: probe.count_subscribers("topic"))
    with spinning(node):
        for _ in range(100):
            publish(crowd(1))
        wait_for(lambda: sum(batches) == 100 and len(ticks) > 5)
    assert len(batches) < 100
    assert not any(overlaps)
