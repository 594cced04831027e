"""The recorder and the replayer as processes, through real DDS."""

import contextlib
import resource
import time
from pathlib import Path

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy", reason="needs ROS")

from rclpy.serialization import serialize_message
from rosbags.rosbag2 import StoragePlugin
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from std_srvs.srv import Trigger

from harness.processes import wait_for
from harness.takes import START_NS, read_whole, write_walk
from mocap_core.frames import BodyFrame, FaceFrame, HandFrame, ObjectFrame, Origin, Stamper
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import from_time, to_objects, to_time
from mocap_core.takes import Take, TakeWriter
from mocap_core.takes.bodies import SKELETONS, encode_bodies
from mocap_msgs import msg, srv
from mocap_stage.takes.ros import definitions
from mocap_stage.takes.ros import world as topics_of
from mocap_stage.takes.ros.player import Player
from mocap_stage.takes.settings import ReplaySettings


class Desk:
    """A node's services and its standing fact."""

    def __init__(self, probe, name, fact_type, topic):
        self._probe, self._name, self.facts = probe, name, []
        probe.create_subscription(fact_type, topic, self.facts.append, qos.FACT_READER)

    def call(self, service, kind, **request):
        client = self._probe.create_client(kind, f"{self._name}/{service}")
        assert client.wait_for_service(60)
        return client.call(kind.Request(**request), 60)

    def until(self, condition, what):
        return wait_for(lambda: self.facts and condition(self.facts[-1]) and self.facts[-1], what)


def perform(probe):
    """Ada, at 50 Hz, with a shiver that does not compress."""
    publish, stamper = state.skeleton_publisher(probe, topics.SKELETONS), Stamper("suit")
    random = np.random.default_rng(0)

    def send():
        pose = Poses.t_pose(1)
        pose.positions[...] += random.normal(size=pose.positions.shape)
        publish(BodyFrame(stamper.next(time.time_ns()), ("0",), ("Ada",), pose))

    probe.create_timer(0.02, send)


def recorded(take):
    try:
        return yaml.safe_load((take / "metadata.yaml").read_text()).popitem()[1]
    except FileNotFoundError:
        return {"topics_with_message_count": []}


def test_a_killed_recorder_leaves_a_take_and_carries_on_in_another(
    processes, probe, world, tmp_path
):
    folder, events = tmp_path / "takes", EventPublisher(probe)
    options = {"folder": folder, "state_file": tmp_path / "state.json", "topics": ["notes"]}
    recorder = processes.node("mocap_stage", "recorder", world, **options)
    desk = Desk(probe, "recorder", msg.Recording, topics.RECORDING)
    events.publish("before", time.time_ns())
    probe.create_publisher(msg.Score, topics.SCORE, qos.FACT_WRITER).publish(msg.Score(points=[7]))
    notes = probe.create_publisher(String, "notes", 1)
    probe.create_timer(0.1, lambda: notes.publish(String(data="louder")))
    perform(probe)

    assert not desk.call("start", srv.Named, name="../act").success
    assert desk.call("start", srv.Named, name="act").success
    assert "already recording" in desk.call("start", srv.Named).message
    events.publish("during", time.time_ns())
    wait_for(lambda: len(recorded(folder / "act")["topics_with_message_count"]) == 4, "4 topics")
    recorder.kill()
    recorder.wait()

    found = read_whole(folder / "act")
    assert [event.kind for event in found[f"/{world}/events"]] == ["during"]
    assert [list(score.points) for score in found[f"/{world}/score"]] == [[7]]
    assert found[f"/{world}/notes"][0].data == "louder"
    assert set(np.diff([each.frame.sequence for each in found[f"/{world}/skeletons"]])) <= {1}

    recorder = processes.node("mocap_stage", "recorder", world, **options)
    fact = desk.until(lambda fact: fact.take == "act_2" and fact.seconds > 0.5, "a second take")
    assert [(each.name, each.performers) for each in fact.takes] == [("act", ["Ada"])]
    recorder.terminate()
    assert recorder.wait(30) == 0
    assert recorded(folder / "act_2")["message_count"] == sum(
        map(len, read_whole(folder / "act_2").values())
    )


def test_a_full_disk_stops_the_recording_and_not_the_recorder(processes, probe, world, tmp_path):
    recorder = processes.node("mocap_stage", "recorder", world, folder=tmp_path / "takes")
    desk = Desk(probe, "recorder", msg.Recording, topics.RECORDING)
    perform(probe)
    assert desk.call("start", srv.Named, name="long").success
    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (25_000, resource.RLIM_INFINITY))
    fact = desk.until(lambda fact: fact.problem, "a warning")
    assert (fact.take, "File too large" in fact.problem) == ("", True)
    assert read_whole(tmp_path / "takes" / "long")[f"/{world}/skeletons"]

    resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert not desk.call("start", srv.Named, name="long").success
    assert desk.call("start", srv.Named).success
    name = desk.until(lambda fact: fact.take and not fact.problem, "a new take").take
    assert desk.call("stop", Trigger).success
    assert desk.call("rename", srv.Rename, name=name, new_name="encore").success
    desk.until(lambda fact: {each.name for each in fact.takes} == {"long", "encore"}, "the list")


def test_a_roles_hands_and_face_come_back_with_its_body(processes, probe, world, tmp_path):
    cast = ['{"name": "Zoë", "source": "suit"}']
    processes.node(
        "mocap_stage", "stage", world, cast=cast, takes=tmp_path, cast_file=tmp_path / "cast.json"
    )
    for node in ("recorder", "replayer"):
        processes.node("mocap_stage", node, world, folder=tmp_path)
    recorder = Desk(probe, "recorder", msg.Recording, topics.RECORDING)
    replayer = Desk(probe, "replayer", msg.Replay, topics.REPLAY)
    stage = Desk(probe, "stage", msg.Cast, topics.CAST)
    bodies, hands, faces, stamper = [], [], [], Stamper("suit")
    state.subscribe_skeletons(probe, topics.SKELETONS, bodies.extend)
    state.subscribe_hands(probe, topics.HANDS, hands.extend)
    state.subscribe_faces(probe, topics.FACES, faces.extend)
    send_body = state.skeleton_publisher(probe, topics.SOURCE_SKELETONS)
    send_hands = state.hand_publisher(probe, topics.SOURCE_HANDS)
    send_face = state.face_publisher(probe, topics.SOURCE_FACES)
    curled = np.broadcast_to([0.6, 0, 0, 0.8], (1, 2, 15, 4))

    def send():
        origin = stamper.next(time.time_ns())
        send_body(BodyFrame(origin, ("0",), ("Ada",), Poses.t_pose(1)))
        send_hands(HandFrame(origin, ("0",), curled, np.ones((1, 2)), np.array([[1, 2]])))
        send_face(FaceFrame(origin, ("0",), ("jawOpen",), np.array([[0.25]])))

    def replayed(frames):
        return [frame for frame in frames[:] if frame.origin.source == "replay/role/Zoë"]

    probe.create_timer(0.02, send)
    wait_for(lambda: hands and faces, "the stage", timeout=60)
    assert recorder.call("start", srv.Named, name="Générale").success
    wait_for(lambda: len(recorded(tmp_path / "Générale")["topics_with_message_count"]) >= 8)
    assert recorder.call("stop", Trigger).success
    for mode, speed in (("watch", 0.5), ("perform", 1.0)):
        request = {"take": "Générale", "mode": mode, "speed": speed, "loop": True}
        assert replayer.call("start", srv.StartReplay, **request).success
        for frames in (bodies, hands, faces):
            frames.clear()
        wait_for(lambda: all(len(replayed(each)) > 5 for each in (bodies, hands, faces)), mode)
        body, hand, face = (replayed(frames)[-1] for frames in (bodies, hands, faces))
        assert (body.names, body.ids, hand.ids, face.ids) == (("Zoë 2",), *[("Zoë",)] * 3)
        assert hand.rotations == pytest.approx(curled)
        assert (hand.states.tolist(), face.weights.tolist()) == ([[1, 2]], [[0.25]])

    # Under another name, the take would be missing at the stage's next start.
    ghost = msg.Role(name="Ghost", understudy="Générale")
    assert stage.call("set_role", srv.SetRole, role=ghost).success
    same = {"name": "Générale", "new_name": "Générale"}
    wait_for(lambda: "Ghost's understudy" in recorder.call("rename", srv.Rename, **same).message)


def test_a_secret_role_is_not_replayed_though_captured_before_it_was_cast(probe, tmp_path):
    writer, frames = TakeWriter(tmp_path / "take", "mocap"), []
    casts = definitions.describe("/mocap/cast", "mocap_msgs/msg/Cast", qos.FACT_READER)
    secret = msg.Cast(roles=[msg.Role(name="Prompter", seen_by="operators")])
    for time_ns, cast in ((0, msg.Cast()), (10**8, secret)):
        writer.add(casts, START_NS + time_ns, serialize_message(cast))
    for frame in range(10):  # Each arrives 0.3 s after its capture
        origin = Origin("remote", 1, frame, START_NS + frame * 10**9 // 30)
        data = encode_bodies(origin, "01", ["Ada", "Prompter"], Poses.t_pose(2))
        writer.add(SKELETONS, origin.stamp_ns + 3 * 10**8, data)
    writer.close()
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    player = Player(probe, writer.folder, ReplaySettings(loop=True), lambda: None)
    with contextlib.closing(player):
        player.start()
        wait_for(lambda: len(frames) > 20, "two passes")
    assert {frame.names for frame in frames} == {("Ada",)}


def write_game(folder):
    """4 s in which x is the time. Ada scores at 2 s, and the audience never sees the prompter."""
    writer = TakeWriter(folder, "court")

    def add(time_s, topic, message, profile=qos.EVENTS):
        about = definitions.describe(
            f"/court/{topic}", definitions.type_name(type(message)), profile
        )
        writer.add(about, START_NS + round(time_s * 1e9), serialize_message(message))

    add(0, topics.CAST, msg.Cast(roles=[msg.Role(name="Prompter", seen_by="operators")]))
    add(0, topics.SCORE, msg.Score(game="basketball", points=[0]))
    for frame in range(121):
        poses, stamp_ns = Poses.t_pose(2), START_NS + frame * 10**9 // 30
        poses.positions[..., 0] += frame / 30
        data = encode_bodies(Origin("suit", 1, frame, stamp_ns), "01", ["Ada", "Prompter"], poses)
        writer.add(SKELETONS._replace(name="/court/skeletons"), stamp_ns, data)
        ball = np.ones(1), poses.positions[:1, 0], poses.rotations[:1, 0], np.zeros((1, 3))
        balls = ObjectFrame(Origin("game", 1, frame, stamp_ns), ("0",), ("basketball",), *ball)
        add(frame / 30, topics.OBJECTS, to_objects(balls), qos.STATE)
        if frame == 60:
            basket = msg.Event(kind="basket", id=msg.EventId(origin="/court/game", sequence=9))
            basket.header.stamp = to_time(stamp_ns)
            add(2, topics.BASKETS, msg.Basket(header=basket.header, id=basket.id))
            add(2, topics.EVENTS, msg.Event(kind="join", performer="Ada"))
            add(2, topics.EVENTS, basket)
            add(2, topics.SCORE, msg.Score(game="basketball", points=[2]))
            add(2, "notes", String(data="louder"))
    writer.close()


class Audience:
    def __init__(self, probe):
        self.frames, self.events, self.baskets, self.scores, self.notes = [], [], [], [], []
        self.balls = []
        state.subscribe_objects(probe, topics.OBJECTS, self.balls.extend)
        state.subscribe_skeletons(probe, topics.SKELETONS, self.frames.extend)
        probe.create_subscription(msg.Event, topics.EVENTS, self.events.append, qos.EVENTS)
        probe.create_subscription(msg.Basket, topics.BASKETS, self.baskets.append, qos.EVENTS)
        probe.create_subscription(msg.Score, topics.SCORE, self.scores.append, qos.FACT_READER)
        probe.create_subscription(String, "notes", self.notes.append, 10)

    def next_xs(self, count):
        self.frames.clear()
        wait_for(lambda: len(self.frames) >= count, f"{count} frames")
        return np.array([frame.poses.positions[0, 0, 0] for frame in self.frames[:count]])

    def sees(self, x, points):
        wait_for(lambda: self.next_xs(3) == pytest.approx([x] * 3, abs=1e-4), f"Ada at {x}")
        wait_for(lambda: self.scores and list(self.scores[-1].points) == [points], "the score")


def test_a_take_is_watched_scrubbed_slowed_and_looped(processes, probe, world, tmp_path):
    write_game(tmp_path / "game")
    write_walk(tmp_path / "theirs", storage=StoragePlugin.SQLITE3)
    processes.node("mocap_stage", "stage", world)
    processes.node("mocap_stage", "replayer", world, folder=tmp_path)
    desk, audience = Desk(probe, "replayer", msg.Replay, topics.REPLAY), Audience(probe)

    def control(**request):
        assert desk.call("control", srv.ControlReplay, **request).success

    assert desk.call("start", srv.StartReplay, take="game", paused=True).success
    audience.sees(x=0, points=0)
    assert {frame.names for frame in audience.frames} == {("Ada",)}
    assert abs(audience.frames[-1].origin.stamp_ns - time.time_ns()) < 30 * 10**9
    control(paused=True, seek=True, position=3.0)
    audience.sees(x=3, points=2)
    control(paused=True, seek=True, position=1.0)
    audience.sees(x=1, points=0)
    assert not audience.baskets

    control(speed=0.1)
    wait_for(lambda: audience.next_xs(1)[0] > 1, "slow motion")
    assert np.median(np.diff(audience.next_xs(20))) == pytest.approx(0.1 / 60, rel=0.01)
    flight = [ball.positions[0, 0] for ball in audience.balls[-10:]]
    assert np.median(np.diff(flight)) == pytest.approx(0.1 / 60, rel=0.01)
    assert not desk.call("control", srv.ControlReplay, speed=0.05).success

    control(speed=8.0, loop=True)
    wait_for(lambda: len(audience.baskets) >= 2 and audience.notes, "two passes")
    replayed = wait_for(
        lambda: [e for e in audience.events if "replayer" in e.id.origin][1:2], "it"
    )
    assert [basket.id.sequence for basket in audience.baskets[:2]] == [1, 2]
    assert (replayed[0].kind, replayed[0].id) == ("basket", audience.baskets[1].id)
    control(loop=False)
    desk.until(lambda fact: not fact.take, "the end")

    # Where a game runs, a bag that `rosbags` wrote can only perform.
    probe.create_publisher(msg.Score, topics.SCORE, qos.FACT_WRITER)
    watch = {"take": "theirs", "mode": "watch", "paused": True}
    wait_for(lambda: "score it again" in desk.call("start", srv.StartReplay, **watch).message)
    assert "perform" in desk.call("start", srv.StartReplay, take="theirs", loop=True).message
    wait_for(lambda: 1.5 < audience.next_xs(1)[0] < 2, "Ada's walk")
    assert (audience.frames[0].origin.source, audience.frames[0].names) == ("replay/suit", ("Ada",))
    assert desk.call("stop", Trigger).success


def test_the_clock_is_the_takes_own_and_the_stamps_are_kept(processes, probe, world, tmp_path):
    frames, clocks = [], []
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    probe.create_subscription(Clock, "/clock", clocks.append, qos.STATE)
    probe.create_publisher(msg.Skeletons, topics.SKELETONS, qos.STATE)
    probe.create_subscription(msg.Skeletons, topics.SKELETONS, lambda _: None, qos.STATE)
    walk = write_walk(tmp_path / "walk")
    processes.node("mocap_stage", "replayer", world, take=walk, clock=True, loop=True)
    wait_for(lambda: frames and clocks, "frames and a clock", timeout=60)
    x = frames[0].poses.positions[0, 0, 0]
    assert (frames[0].origin.stamp_ns - START_NS) / 1e9 == pytest.approx(x, abs=1e-5)
    assert 0 <= from_time(clocks[0].clock) - START_NS < 3 * 10**9


def test_the_spelled_out_definition_is_the_built_one(tmp_path):
    assert definitions.describe("/x", SKELETONS.type, qos.STATE).hash == SKELETONS.hash
    write_game(tmp_path / "game")
    with Take(tmp_path / "game") as take:
        assert sum(map(len, read_whole(take.path).values())) == len(list(take.read(take.types)))


def test_the_overrides_for_rosbag2_are_the_recorders_own_qos():
    overrides = yaml.safe_load((Path(__file__).parents[1] / "config/rosbag2_qos.yaml").read_text())
    kinds = {qos.STATE.depth: topics_of.STATE, qos.EVENTS.depth: topics_of.EVENTS}
    expected = {}
    for profile in (qos.STATE, qos.EVENTS, qos.FACT_READER):
        policies = {key: getattr(profile, key).short_key for key in ("reliability", "durability")}
        for topic in kinds.get(profile.depth, topics_of.FACTS):
            expected[f"/mocap/{topic}"] = {
                "history": "keep_last",
                "depth": profile.depth,
            } | policies
    assert overrides == expected
