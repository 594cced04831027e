"""The installed node, through real DDS."""

import itertools
import json
import math
import time

import numpy as np
import pytest
from pytest import approx

pytest.importorskip("rclpy", reason="needs ROS")

from harness.processes import wait_for
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_msgs.msg import Arena, Basket, Event, Hit, Kick, Score, Shot
from mocap_msgs.srv import ForPerformer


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
    assert (shot.style, shot.value) == ("set", 2)
    for field in ("release_height", "release_angle", "speed", "entry_angle", "elbow_angle"):
        assert getattr(shot, field) == approx(details[field]) != 0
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


def ask(probe, service, performer=""):
    client = probe.create_client(ForPerformer, service)
    wait_for(client.service_is_ready, service)
    answer = client.call_async(ForPerformer.Request(performer=performer))
    wait_for(answer.done, "an answer")
    return answer.result().success, answer.result().message


def test_hits_kicks_rounds_and_commands(processes, probe, world, mime):
    hits, kicks = (
        heard(probe, *twin, qos.EVENTS) for twin in ((Hit, topics.HITS), (Kick, topics.KICKS))
    )
    recentres = heard(probe, Event, topics.RECENTRES, qos.EVENTS)
    scores = heard(probe, Score, topics.SCORE, qos.FACT_READER)
    publish = state.skeleton_publisher(probe, topics.SKELETONS)
    processes.node("mocap_sports", "sports", world, game="boxing")
    processes.node("mocap_sports", "sports", world, game="football")

    times = np.arange(30) / 30
    poses = Poses.t_pose(30)
    out = np.interp(times, [0.6, 0.7, 0.9], [0, 1, 0])
    for joint, start in (("right_hand", 0.1), ("right_lower_arm", -0.16)):
        poses.position(joint)[:] = (start, 0, 1.65) + out[:, None] * (0.6, 0, 0)
    poses.position("left_foot")[:, 0] = out
    facing = Placement((0.85, 0, 0), 180).apply(Poses.t_pose(30))
    pair, epochs = (Motion("Ada", times, poses), Motion("Bo", times, facing)), itertools.count()

    def spar():
        epoch = next(epochs)
        for frames in zip(*(mime.frames(each, epoch, epoch) for each in pair), strict=True):
            for frame in frames:
                publish(frame)
            time.sleep(0.003)

    wait_for(lambda: spar() or (hits and kicks), "a hit and a kick", 60)
    hit, kick = hits[0], kicks[0]
    assert (hit.performer, hit.opponent, hit.hand, hit.blocked) == ("Ada", "Bo", "right", False)
    assert (hit.speed, hit.position.z) == approx((6, 1.65), abs=0.01)
    assert (kick.performer, kick.foot, kick.velocity.x > 10) == ("Ada", "left", True)
    wait_for(lambda: [s for s in scores if (s.round, s.phase) == (1, "round") and s.seconds_left])

    assert ask(probe, "sports/recentre", "Cy")[0] is False
    wait_for(lambda: spar() or ask(probe, "sports/recentre", "Bo")[0], "Bo to be there")
    assert wait_for(lambda: spar() or recentres)[0].performer == "Bo"
    assert ask(probe, "sports/reset")[0]


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [({"game": "basketbal"}, "did you mean 'basketball'"), ({"assist": 2}, "at most 1")],
)
def test_a_bad_parameter_is_named(processes, world, parameters, cause):
    node = processes.node("mocap_sports", "sports", world, **parameters)
    assert node.wait(30) == 2
    assert cause in node.output
    assert "Traceback" not in node.output
