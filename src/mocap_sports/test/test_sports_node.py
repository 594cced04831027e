"""The installed node, through real DDS."""

import json
import math
import time

import pytest
from pytest import approx

pytest.importorskip("rclpy", reason="needs ROS")

from harness.processes import wait_for
from mocap_core.ros import qos, state, topics
from mocap_msgs.msg import Arena, Basket, Event, Score, Shot


def heard(probe, message_type, topic, profile):
    messages = []
    probe.create_subscription(message_type, topic, messages.append, profile)
    return messages


def table(score):
    return list(zip(score.players, score.points, score.attempts, strict=True))


def test_a_basket_is_reported_every_way_and_its_score_outlives_the_node(
    processes, probe, world, mime, tmp_path
):
    def start(state_file):
        settings = {"assist": 1, "position": [4, 1, 0], "yaw": 10, "state_file": state_file}
        return processes.node("mocap_sports", "sports", world, **settings)

    events = heard(probe, Event, topics.EVENTS, qos.EVENTS)
    shots = heard(probe, Shot, topics.SHOTS, qos.EVENTS)
    baskets = heard(probe, Basket, topics.BASKETS, qos.EVENTS)
    scores = heard(probe, Score, topics.SCORE, qos.FACT_READER)
    arenas = heard(probe, Arena, topics.ARENA, qos.FACT_READER)
    objects = []
    state.subscribe_objects(probe, topics.OBJECTS, objects.extend)
    publish = state.skeleton_publisher(probe, topics.SKELETONS)
    node = start(tmp_path / "first.json")

    motion = mime.shot(hz=30, seconds=1.4, name="Zoë")
    wait_for(lambda: publish(mime.frames(motion)[0]) or objects, "a ball in the hands")
    # The frames stop with the ball in the air.
    for frame in mime.frames(motion, start=50, epoch=1):
        publish(frame)
        time.sleep(0.005)
    wait_for(lambda: baskets and shots and len(events) == 2 and arenas, "the basket")
    wait_for(lambda: table(scores[-1]) == [("Zoë", 2, 1)], "the score")

    assert [(each.kind, each.performer) for each in events] == [("shot", "Zoë"), ("basket", "Zoë")]
    (shot,), (basket,), details = shots, baskets, json.loads(events[0].details)
    assert (shot.id, shot.header) == (events[0].id, events[0].header)
    assert (shot.header.stamp.sec, shot.hand, shot.assist) == (51, "right", 1)
    assert [shot.velocity.x, shot.velocity.y, shot.velocity.z] == details["velocity"]
    assert (basket.id, basket.shot) == (events[1].id, shot.id)
    assert (basket.points, basket.style) == (2, "swish")
    assert (arenas[0].game, arenas[0].position.y) == ("basketball", 1)
    assert arenas[0].yaw == approx(math.radians(10))
    assert (objects[0].kinds, objects[0].sizes[0]) == (("basketball",), approx(0.24))
    assert max(frame.positions[0, 2] for frame in objects) > 3.2

    node.kill()
    node.wait()
    scores.clear()
    node = start(tmp_path / "first.json")
    assert table(wait_for(lambda: scores)[0]) == [("Zoë", 2, 1)]

    node.terminate()
    assert node.wait(10) == 0
    scores.clear()
    start(tmp_path / "second.json")
    assert table(wait_for(lambda: scores)[0]) == []


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [({"game": "basketbal"}, "did you mean 'basketball'"), ({"assist": 2}, "at most 1")],
)
def test_a_bad_parameter_is_named(processes, world, parameters, cause):
    node = processes.node("mocap_sports", "sports", world, **parameters)
    assert node.wait(30) == 2
    assert cause in node.output
    assert "Traceback" not in node.output
