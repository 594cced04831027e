"""The installed relay node, between real DDS and real sockets."""

import asyncio
import itertools
import time

import pytest
from numpy.testing import assert_allclose

pytest.importorskip("rclpy", reason="needs ROS")

from harness.clients import next_events, next_frame, until
from harness.gateway import ball_frame, body_frame, dancers
from harness.needs import free_port
from mocap_core import rig
from mocap_core.ros import qos, state
from mocap_core.ros.events import EventPublisher
from mocap_msgs.msg import Arena, Cast, Role, Score
from mocap_relay.client import Client


async def test_topics_reach_a_client_and_its_body_reaches_the_topics(processes, probe, world):
    port, trackers, skeletons = free_port(), [], []
    publish_bodies = state.skeleton_publisher(probe, "skeletons")
    publish_objects = state.object_publisher(probe, "objects")
    state.subscribe_trackers(probe, "sources/trackers", trackers.extend)
    state.subscribe_skeletons(probe, "sources/skeletons", skeletons.extend)
    score = Score(game="basketball", players=["Zoë"], points=[3], attempts=[2])
    score.round, score.phase, score.seconds_left = 2, "rest", 17.0
    probe.create_publisher(Score, "score", qos.FACT_WRITER).publish(score)
    probe.create_publisher(Arena, "arena", qos.FACT_WRITER).publish(
        Arena(game="basketball", yaw=1.5)
    )

    def publish():
        now = round(time.time(), 4)
        publish_bodies(body_frame(now, dancers(now, 30)))
        publish_objects(ball_frame(now, [1, 2, 3]))

    probe.create_timer(1 / 30, publish)
    processes.node("mocap_relay", "relay", world, port=port)
    async with Client(f"127.0.0.1:{port}", name="Ada", patience=60) as client:
        assert client.welcome["world"] == world
        frame = await next_frame(client, lambda frame: len(frame.names) == 30 and frame.objects)
        for row in (0, 29):
            assert_allclose(
                frame.poses.positions[row], dancers(frame.times[row], 30).positions[row], atol=0.01
            )
        await until(lambda: client.facts.keys() >= {"rig", "score/basketball", "arena/basketball"})
        fact = client.facts["score/basketball"]
        assert [fact[key] for key in ("points", "round", "phase", "seconds_left")] == [
            [3],
            2,
            "rest",
            17,
        ]
        assert client.facts["arena/basketball"]["yaw"] == 1.5

        pose = dancers(1.0)[0]
        for _ in range(600):
            await client.send_trackers(pose.only(rig.THREE_POINTS), 1.5)
            await client.send_skeleton(pose)
            await asyncio.sleep(0.05)
            if trackers and skeletons:
                break
    assert (trackers[0].origin.source, trackers[0].names, trackers[0].heights[0]) == (
        "remote/Ada",
        ("Ada",),
        1.5,
    )
    assert_allclose(skeletons[0].poses.positions[0], pose.positions, atol=1e-6)
    assert abs(skeletons[-1].origin.stamp_ns / 1e9 - time.time()) < 5


async def test_no_event_is_lost_or_repeated_when_the_relay_restarts(processes, probe, world):
    port, events = free_port(), EventPublisher(probe)
    relay = processes.node("mocap_relay", "relay", "elsewhere", port=port, worlds=[world])
    async with Client(f"127.0.0.1:{port}", patience=60) as client:
        events.publish("cue", time.time_ns(), "Zoë", {"n": 1})
        (first,) = await next_events(client, 1)
        assert (first.kind, first.performer, first.details) == ("cue", "Zoë", {"n": 1})
        relay.terminate()
        assert await asyncio.to_thread(relay.wait, 10) == 0
        events.publish("cue", time.time_ns(), details={"n": 2})
        processes.node("mocap_relay", "relay", "elsewhere", port=port, worlds=[world])
        await until(lambda: client.connected)
        events.publish("cue", time.time_ns(), details={"n": 3})
        assert [event.details for event in await next_events(client, 2)] == [{"n": 2}, {"n": 3}]
    assert "Traceback" not in relay.output


async def test_a_score_and_a_court_go_with_their_publishers(processes, probe, world):
    port, secret = free_port(), Cast(roles=[Role(name="Prompter", seen_by="operators")])
    probe.create_publisher(Cast, "cast", qos.FACT_WRITER).publish(secret)
    facts = {"score": Score(game="boxing"), "arena": Arena(game="boxing")}
    processes.node("mocap_relay", "relay", world, port=port)
    async with Client(f"127.0.0.1:{port}", patience=60) as client:
        writers = [probe.create_publisher(type(v), k, qos.FACT_WRITER) for k, v in facts.items()]
        for writer, fact in zip(writers, facts.values(), strict=True):
            writer.publish(fact)
        await until(lambda: all(client.facts.get(f"{topic}/boxing") for topic in facts))
        for writer in writers:
            probe.destroy_publisher(writer)
        await until(lambda: all(client.facts[f"{topic}/boxing"] is None for topic in facts))
        assert client.facts["rig"]


async def test_it_ends_cleanly_with_delayed_frames_waiting(processes, world):
    port = free_port()
    relay = processes.node("mocap_relay", "relay", world, port=port, playout_delay=0.25)
    async with Client(f"127.0.0.1:{port}", name="Ada", patience=60) as client:
        for frame in itertools.takewhile(lambda _: relay.poll() is None, range(6000)):
            await client.send_skeleton(dancers(1.0)[0])
            await asyncio.sleep(1 / 200)
            if frame == 100:
                relay.terminate()
    assert relay.wait(10) == 0
    assert "Traceback" not in relay.output


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"host": "0.0.0.0"}, "without tokens"),
        ({"worlds": ["no spaces"]}, "not a valid ROS namespace"),
    ],
)
def test_bad_parameters_end_the_node_with_their_cause(processes, world, parameters, cause):
    relay = processes.node("mocap_relay", "relay", world, port=free_port(), **parameters)
    assert relay.wait(60) == 2
    assert cause in relay.output
    assert "Traceback" not in relay.output
