"""Voices, chat and props in takes, through real DDS."""

import contextlib
import json
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from rclpy.serialization import serialize_message

from harness.processes import wait_for
from harness.takes import START_NS, read_whole
from mocap_core.frames import AUDIENCE, Origin
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import from_time, to_header, to_objects
from mocap_core.takes import Take, TakeWriter, motion_chunks
from mocap_core.takes.bodies import SKELETONS, encode_bodies
from mocap_msgs import msg
from mocap_stage.props.settings import SOURCE, Prop
from mocap_stage.props.table import Table
from mocap_stage.takes.ros import definitions
from mocap_stage.takes.ros.player import Player
from mocap_stage.takes.ros.tap import Tap
from mocap_stage.takes.settings import ReplaySettings

PACKETS = 100
PACKET_NS = 20_000_000


def voice(speaker, number):
    return msg.Voice(
        header=to_header(START_NS + number * PACKET_NS),
        frame=msg.SourceFrame(source=f"voice/{speaker}", epoch=5, sequence=number, parts=1),
        speaker=speaker,
        level=30,
        opus=[number, 0xFC, 0],
    )


def chat(writer, channel, text):
    details = json.dumps({"channel": channel, "text": text})
    return msg.Event(kind="chat", performer=writer, details=details)


@pytest.fixture
def take(tmp_path):
    """2 s. Ada's x is the number of the packet that she is saying, which arrives 0.15 s later."""
    writer = TakeWriter(tmp_path / "take", "mocap")
    entries = [
        (0, topics.CAST, msg.Cast(roles=[msg.Role(name="Prompter", seen_by="operators")])),
        (0, topics.PROPS, msg.Props(props=[msg.Prop(name="crate", holder="Ada")])),
        (40, topics.CHAT, chat("Prompter", "stage", "unseen")),
        (41, topics.CHAT, chat("Ada", "backstage", "private")),
        (42, topics.CHAT, chat("Ada", "stage", "hello")),
    ]
    crate = Table([Prop(name="crate", position=(7, 7, 7))], 0)
    for number in range(PACKETS):
        origin, pose = Origin("suit", 1, number, START_NS + number * PACKET_NS), Poses.t_pose(1)
        pose.positions[..., 0] = number
        for source, name in ((AUDIENCE, "Guest"), ("suit", "Ada")):
            body = encode_bodies(origin._replace(source=source), "0", [name], pose)
            entries.append((number, topics.SKELETONS, body))
        entries += [(number + 7.5, topics.VOICES, voice(n, number)) for n in ("Ada", "Prompter")]
        objects = to_objects(crate.frame(origin._replace(source=SOURCE)))
        entries.append((number, topics.OBJECTS, objects))
    for number, topic, message in sorted(entries, key=lambda entry: entry[0]):
        about = SKELETONS
        if topic != topics.SKELETONS:
            type = definitions.type_name(message.__class__)
            about = definitions.describe(f"/mocap/{topic}", type, qos.STATE)
            message = serialize_message(message)
        writer.add(about, START_NS + round(number * PACKET_NS), message)
    writer.close()
    return writer.folder


def listen(probe, kind, topic, profile):
    heard = []
    probe.create_subscription(kind, topic, heard.append, profile)
    return heard


@contextlib.contextmanager
def playing(probe, take, **settings):
    with contextlib.closing(
        Player(probe, take, ReplaySettings(**settings), lambda: None)
    ) as player:
        player.start()
        yield player


def test_another_reader_finds_voices_chat_and_props_in_a_take(probe, world, tmp_path):
    voices = probe.create_publisher(msg.Voice, topics.VOICES, qos.STATE)
    lines = probe.create_publisher(msg.Event, topics.CHAT, qos.EVENTS)
    props = probe.create_publisher(msg.Props, topics.PROPS, qos.FACT_WRITER)
    props.publish(msg.Props(props=[msg.Prop(name="crate")]))
    tap = Tap(probe, tmp_path / "take")
    with contextlib.closing(tap):
        lines.publish(chat("Zoë", "audience", "Bravo"))
        probe.create_timer(0.02, lambda: voices.publish(voice("Zoë", 3)))
        about = tmp_path / "take" / "metadata.yaml"
        wait_for(lambda: about.exists() and about.read_text().count("topic_metadata") == 3)
    found = read_whole(tmp_path / "take")
    heard = found[f"/{world}/voices"][0]
    assert (heard.speaker, heard.level, heard.opus.tolist()) == ("Zoë", 30, [3, 0xFC, 0])
    assert json.loads(found[f"/{world}/chat"][0].details)["text"] == "Bravo"
    assert found[f"/{world}/props"][0].props[0].name == "crate"


@pytest.mark.parametrize("mode", ["watch", "perform"])
def test_a_voice_keeps_step_with_its_body_and_pauses_repeat_none_of_it(probe, take, mode):
    frames, voices = [], listen(probe, msg.Voice, topics.SOURCE_VOICES, qos.STATE)
    events = listen(probe, msg.Event, topics.EVENTS, qos.EVENTS)
    state.subscribe_skeletons(probe, topics.SOURCE_SKELETONS, frames.extend)
    with playing(probe, take, mode=mode) as player:
        for spoken in (10, 20, 30):
            wait_for(lambda: len(voices) >= spoken, "speech")  # noqa: B023
            player.control(paused=True, loop=False, speed=None, seek=None)
            held = len(frames) + 8
            wait_for(lambda: len(frames) > held, "the pause")  # noqa: B023
            player.control(paused=False, loop=False, speed=None, seek=None)
        wait_for(lambda: player.finished and voices[-1].opus[0] == PACKETS - 1, "the end")
        wait_for(lambda: events or mode == "perform", "the chat")
    assert [each.opus[0] for each in voices] == list(range(PACKETS))
    assert {(each.speaker, each.frame.source) for each in voices} == {("Ada", "replay/voice/Ada")}
    bodies = {(frame.poses.positions[0, 0, 0], frame.origin.stamp_ns) for frame in frames}
    assert {(each.opus[0], from_time(each.header.stamp)) for each in voices} <= bodies
    assert abs(from_time(voices[-1].header.stamp) - time.time_ns()) < 30 * 10**9
    said = [json.loads(each.details)["text"] for each in events]
    assert said == (["hello"] if mode == "watch" else [])


def test_only_real_time_is_heard_and_chat_follows_a_numbered_body(probe, take):
    events = listen(probe, msg.Event, topics.EVENTS, qos.EVENTS)
    voices = listen(probe, msg.Voice, topics.SOURCE_VOICES, qos.STATE)
    body = msg.PerformerStatus(source="replay/suit", given_name="Ada", name="Ada 2", state="live")
    company = probe.create_publisher(msg.Company, topics.COMPANY, qos.FACT_WRITER)
    company.publish(msg.Company(performers=[body]))
    with playing(probe, take, speed=0.5) as player:
        assert wait_for(lambda: events, "the chat")[0].performer == "Ada 2"
        player.control(paused=False, loop=False, speed=1.0, seek=1.8)
        wait_for(lambda: voices and voices[-1].opus[0] == PACKETS - 1, "the end")
    assert [(each.speaker, each.opus[0]) for each in voices] == [("Ada", n) for n in range(90, 100)]


def test_replayed_props_stand_alone_or_drive_the_live_ones(processes, probe, world, take):
    frames, facts = [], listen(probe, msg.Props, topics.PROPS, qos.FACT_READER)
    state.subscribe_objects(probe, topics.OBJECTS, frames.extend)

    def next_seen():
        frames.clear()
        wait_for(lambda: len(frames) >= 10, "objects")
        return {(each.origin.source, *each.positions[0].tolist()) for each in frames[:10]}

    with playing(probe, take, loop=True):
        assert next_seen() == {(f"replay/{SOURCE}", 7, 7, 7)}
        assert wait_for(lambda: facts)[0].props[0].held_by == "nobody"
        processes.node("mocap_stage", "props", world, props=['{"name": "crate"}'])
        wait_for(lambda: next_seen() == {(SOURCE, 7, 7, 7)}, "the live crate to follow", timeout=60)
        wait_for(lambda: probe.count_publishers(f"/{world}/{topics.PROPS}") == 1, "one writer")
        assert facts[-1].props[0].held_by == "everyone"


def test_a_takes_motions_are_its_performers_and_not_its_audience(take):
    with Take(take) as opened:
        ((motion,),) = motion_chunks(opened)
    assert motion.performer == "Ada"
    assert np.diff(motion.times) == pytest.approx(0.02)
