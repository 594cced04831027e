"""The stage as a process, through real DDS."""

import dataclasses
import json
import signal
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytest.importorskip("rclpy", reason="needs ROS")

from harness.processes import wait_for
from mocap_core import rig
from mocap_core.frames import BodyFrame, Origin
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_msgs.msg import Event, Rig


def bodies(source, *names, x=0.0):
    poses = Poses.t_pose(len(names))
    poses.positions[..., 0] += x + np.arange(len(names))[:, None]
    origin = Origin(source, epoch=7, sequence=3, stamp_ns=1_700_000_000_123_456_789)
    return BodyFrame(origin, tuple(map(str, range(len(names)))), names, poses)


class Stage:
    def __init__(self, processes, probe, world):
        self.process = processes.node("mocap_stage", "stage", world)
        self.frames, self.events, self.sending = [], [], []
        state.subscribe_skeletons(probe, topics.SKELETONS, self.frames.extend)
        probe.create_subscription(Event, topics.EVENTS, self.events.append, qos.EVENTS)
        self.source = state.skeleton_publisher(probe, topics.SOURCE_SKELETONS)
        self.inferred = state.skeleton_publisher(probe, topics.INFERRED_SKELETONS)
        probe.create_timer(0.02, lambda: [publish(frame) for publish, frame in self.sending])

    def next_frame(self, condition):
        self.frames.clear()
        return wait_for(lambda: next(filter(condition, self.frames), None), "a frame")


@pytest.fixture
def stage(processes, probe, world):
    return Stage(processes, probe, world)


def test_a_crowd_passes_through_unchanged_but_for_its_names(stage, probe):
    crowd = bodies("crowd", *["extra"] * 30)
    foreign = dataclasses.replace(bodies("camera", "Cy"), rig="native")
    stage.sending = [(stage.source, foreign), (stage.source, crowd)]
    first, second = (stage.next_frame(lambda f, n=n: f.origin.part == n) for n in (0, 1))
    assert second.origin == crowd.origin._replace(part=1, parts=2)
    assert second.ids == crowd.ids[25:]
    assert_array_equal(second.poses.positions, crowd.poses.positions[25:].astype(np.float32))
    assert len({*first.names, *second.names}) == 30

    stage.process.wait_for_output("ignoring source 'camera'")
    assert {frame.origin.source for frame in stage.frames} == {"crowd"}
    rigs = []
    probe.create_subscription(Rig, topics.RIG, rigs.append, qos.FACT_READER)
    (fact,) = wait_for(lambda: rigs, "the rig")
    assert (tuple(fact.joints), tuple(fact.parents)) == (rig.JOINTS, rig.PARENTS)


def test_an_inferred_body_stands_in_for_its_source(stage):
    partial = (stage.source, bodies("suit", "Ada", "Bo"))
    stage.sending = [partial, (stage.inferred, bodies("suit", "Ada", x=5))]
    assert stage.next_frame(lambda f: f.names == ("Bo",)).poses.position("hips")[0, 0] == 1
    assert stage.next_frame(lambda f: f.names == ("Ada",)).poses.position("hips")[0, 0] == 5
    stage.sending = [partial]
    stage.next_frame(lambda frame: frame.names == ("Ada", "Bo"))


def test_joins_and_leaves_are_announced_but_a_stall_is_neither(stage):
    ada = [(stage.source, bodies("suit", "Ada"))]
    stage.sending = ada
    wait_for(lambda: stage.events, "a join")
    stage.process.send_signal(signal.SIGSTOP)
    time.sleep(0.8)
    stage.process.send_signal(signal.SIGCONT)
    time.sleep(0.2)
    assert [event.kind for event in stage.events] == ["join"]

    stage.sending = []
    wait_for(lambda: len(stage.events) == 2, "a leave")
    stage.sending = ada
    wait_for(lambda: len(stage.events) == 3, "a second join")
    assert [(event.kind, event.performer) for event in stage.events] == [
        (kind, "Ada") for kind in ("join", "leave", "join")
    ]
    assert json.loads(stage.events[1].details) == {"source": "suit", "id": "0"}


def test_a_recentre_request_moves_its_performer(stage, probe):
    frame = bodies("suit", "Ada", x=7)
    details = {"source": "suit", "id": "0", "position": [1, 2, 0], "yaw": 0}
    request = Event(kind="recentre", details=json.dumps(details))
    request.header.stamp.sec = 1_699_999_999
    stage.sending = [
        (stage.source, frame),
        (probe.create_publisher(Event, "recentres", qos.EVENTS).publish, request),
    ]
    moved = stage.next_frame(lambda f: f.poses.positions[0, 0, 0] < 7)
    assert moved.poses.positions[0, 0] == pytest.approx([1, 2, 0.95])
