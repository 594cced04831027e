"""The stage as a process, through real DDS."""

import dataclasses
import json
import signal
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytest.importorskip("rclpy", reason="needs ROS")

from diagnostic_msgs.msg import DiagnosticArray

from harness.processes import wait_for
from mocap_core import rig
from mocap_core.frames import BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_msgs.msg import Cast, Company, Event, Rig, Role
from mocap_msgs.srv import Named, SetRole


def bodies(source, *names, x=0.0):
    poses = Poses.t_pose(len(names))
    poses.positions[..., 0] += x + np.arange(len(names))[:, None]
    origin = Origin(source, epoch=7, sequence=3, stamp_ns=1_700_000_000_123_456_789)
    return BodyFrame(origin, tuple(map(str, range(len(names)))), names, poses)


class Stage:
    def __init__(self, processes, probe, world, **parameters):
        self.process = processes.node("mocap_stage", "stage", world, **parameters)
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


def test_an_operator_casts_loses_a_performer_fires_a_cue_and_restarts(
    processes, probe, world, tmp_path
):
    write_motions(tmp_path / "still.npz", [Motion("Sam", np.arange(2.0), Poses.t_pose(2))])
    parameters = {"cast": ['{"name": "Ghost"}'], "cues": ["blackout"], "folder": tmp_path}
    stage = Stage(processes, probe, world, **parameters)
    casts, companies, cues, reports = [], [], [], []
    probe.create_subscription(Cast, topics.CAST, casts.append, qos.FACT_READER)
    probe.create_subscription(Company, topics.COMPANY, companies.append, qos.FACT_READER)
    probe.create_subscription(Event, topics.CUES, cues.append, qos.EVENTS)
    probe.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, reports.append, 10)
    set_role = probe.create_client(SetRole, "stage/set_role")
    cue = probe.create_client(Named, "stage/cue")
    assert set_role.wait_for_service(30)
    assert cue.wait_for_service(30)

    def cast(**fields):
        role = Role(name="Hamlet", source="suit", id="0", yaw=np.pi / 2, **fields)
        return set_role.call(SetRole.Request(role=role), 30)

    assert "'missing.bvh' is not" in cast(understudy="missing.bvh").message
    assert not cast(seen_by="critics").success
    assert cast(understudy="still.npz").success
    stage.sending = [(stage.source, bodies("suit", "Ada", x=2))]
    stage.next_frame(lambda f: np.allclose(f.poses.position("hips"), (0, 2, 0.95), atol=1e-3))
    stage.sending = []
    # The first report may be from before the role was cast.
    wait_for(lambda: companies and len(companies[-1].performers) == 2, "both roles")
    wait_for(lambda: companies[-1].performers[1].state == "understudy", "the state")
    assert companies[-1].performers[1].given_name == "Ada"
    wait_for(lambda: "Hamlet's performer is missing" in str(reports[-1:]), "a warning")
    # The idle pose, which stands in while the file loads, has its arms down.
    arm_out = pytest.approx((-0.73, 2, 1.42), abs=1e-3)
    stage.next_frame(lambda frame: frame.poses.position("left_hand")[0] == arm_out)

    assert cue.call(Named.Request(name="blackout"), 30).success
    (fired,) = wait_for(lambda: cues, "the cue")
    assert (fired.kind, json.loads(fired.details)) == ("cue", {"name": "blackout"})
    wait_for(lambda: fired in stage.events, "its twin")

    stage.process.end()
    before = casts[-1]
    processes.node("mocap_stage", "stage", world, **parameters)
    wait_for(lambda: casts[-1].header != before.header, "the cast again")
    assert (casts[-1].roles, casts[-1].cues) == (before.roles, ["blackout"])
    assert [role.name for role in before.roles] == ["Ghost", "Hamlet"]
