"""Where each topic of a take goes when it is replayed, and how it is changed on the way."""

import dataclasses
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile

from mocap_core import quat, skeletons_cdr
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_core.ros import messages, qos, topics
from mocap_core.takes import Take
from mocap_core.takes.bodies import encode_bodies
from mocap_msgs.msg import Event, Objects, Voice
from mocap_stage.props.settings import SOURCE as PROPS_SOURCE
from mocap_stage.takes.ros import definitions, world
from mocap_stage.takes.ros.events import Events
from mocap_stage.takes.ros.facts import Facts, decode
from mocap_stage.takes.ros.speech import Speech
from mocap_stage.takes.ros.standing import Standing
from mocap_stage.takes.run import Run
from mocap_stage.takes.schedule import Item

_NOT_REPLAYED = ("/clock", "/rosout", "/parameter_events", topics.DIAGNOSTICS)
_OF_THE_NIGHT = (topics.COMPANY, topics.RECORDING, topics.REPLAY)
_REQUESTS = (topics.PROP_REQUESTS, topics.PROP_MOVES, topics.SOURCE_OBJECTS, topics.SOURCE_VOICES)
"""What came of these is in the take too."""
_OTHER_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""Reliable and kept, which suits every subscriber."""


class Outlets:
    """Bodies go to the stage as a source, since it alone publishes `skeletons`. They are the ones
    that it showed, under new keys, so nothing casts, infers or re-centres them a second time.
    """

    def __init__(self, node: Node, take: Take, whole_world: bool) -> None:
        self._node, self._take, self._whole_world = node, take, whole_world
        bodies = take.bodies_topic()
        self._facts = Facts(take)
        self._publishers: list[Publisher] = []
        self.routes: dict[str, Callable[[Item, Run], None]] = {}
        """By the topic's name in the take."""
        self.state: set[str] = set()
        self._read_bodies = messages.skeleton_bytes_reader()
        self._events = Events(node, self._facts, self._has(take.topic(topics.EVENTS), Event))
        self._standing = Standing(node, self._facts)
        self._speech: Speech | None = None

        self._route_speech()
        self._route_state(bodies, topics.SOURCE_SKELETONS, self._send_bodies)
        self._route_state(take.staged(topics.HANDS), topics.SOURCE_HANDS, _send_state)
        self._route_state(take.staged(topics.FACES), topics.SOURCE_FACES, _send_state)
        if whole_world:
            self._route_objects()
            self._route_events(topics.EVENTS, self._events.send)
            self._route_chat()
            for topic in world.TWINS:
                self._route_events(topic, self._events.send_twin)
            self._route_others()

    def send(self, item: Item, run: Run) -> None:
        try:
            self.routes[item.topic](item, run)
        except MocapError as error:
            self._take.warn(f"on {item.topic}, {error}")

    def begin(self, run: Run) -> None:
        if self._speech:
            self._speech.begin(run)
        self._standing.begin()
        self._events.begin()

    def update_facts(self, run: Run) -> None:
        if self._whole_world:
            self._standing.update(run)

    def close(self) -> None:
        if self._speech:
            self._speech.close()
        self._standing.close()
        for publisher in self._publishers:
            self._node.destroy_publisher(publisher)

    def _publisher(self, message_type: Any, topic: str, profile: QoSProfile) -> Publisher:
        self._publishers.append(self._node.create_publisher(message_type, topic, profile))
        return self._publishers[-1]

    def _has(self, recorded: str | None, message_type: Any) -> bool:
        return self._take.types.get(recorded or "") == definitions.type_name(message_type)

    def _route_state(self, recorded: str | None, topic: str, send: Callable[..., None]) -> None:
        if recorded and self._has(recorded, world.STATE[topic]):
            publisher = self._publisher(world.STATE[topic], topic, qos.STATE)
            self.routes[recorded] = partial(send, publisher)
            self.state.add(recorded)

    def _route_events(self, topic: str, send: Callable[..., None]) -> None:
        if self._has(self._take.topic(topic), world.EVENTS[topic]):
            self.routes[self._take.topic(topic)] = partial(send, self._event_publisher(topic))

    def _event_publisher(self, topic: str) -> Publisher:
        """One for each topic, since DDS keeps the order of a publisher's messages only."""
        name = self._node.resolve_topic_name(topic)
        made = (each for each in self._publishers if each.topic_name == name)
        return next(made, None) or self._publisher(world.EVENTS[topic], topic, qos.EVENTS)

    def _route_speech(self) -> None:
        voices, chat = self._take.topic(topics.VOICES), self._take.topic(topics.CHAT)
        if self._has(voices, Voice) or self._has(chat, Event):
            self._speech = Speech(self._node, self._facts)
            if self._has(voices, Voice):
                publisher = self._publisher(Voice, topics.SOURCE_VOICES, qos.STATE)
                self.routes[voices] = partial(self._speech.send_voice, publisher)
                self.state.add(voices)

    def _route_chat(self) -> None:
        """The relay writes `chat` and does not read it, so it goes out with the other events."""
        if self._speech and self._has(chat := self._take.topic(topics.CHAT), Event):
            send = partial(self._send_chat, self._speech)
            self.routes[chat] = partial(send, self._event_publisher(topics.EVENTS))

    def _route_objects(self) -> None:
        recorded = self._take.topic(topics.OBJECTS)
        if self._has(recorded, Objects):
            driver = self._publisher(Objects, topics.SOURCE_OBJECTS, qos.STATE)
            self._route_state(recorded, topics.OBJECTS, partial(self._send_objects, driver))

    def _route_others(self) -> None:
        """Unchanged, but never into the topics of this world or of another."""
        own = [f"/{each}" for each in (*world.STATE, *world.EVENTS, *world.FACTS, *_OF_THE_NIGHT)]
        own += [f"/{each}" for each in _REQUESTS]
        for name, type in self._take.types.items():
            ours = type.startswith("mocap_msgs/") and name.endswith(tuple(own))
            if ours or name in self.routes or name in _NOT_REPLAYED:
                continue
            topic = name.removeprefix(self._take.topic("")) if self._take.world else name
            try:
                publisher = self._publisher(definitions.message_class(type), topic, _OTHER_QOS)
            except (MocapError, InvalidTopicNameException) as error:
                self._take.warn(f"{name} is left out: {str(error).splitlines()[0]}")
            else:
                self.routes[name] = partial(_send_unchanged, publisher)

    def _send_bodies(self, publisher: Publisher, item: Item, run: Run) -> None:
        unseen = self._facts.unseen(item.time_ns)
        if item.frame:  # A remote performer's first frames were captured before they were cast
            unseen |= self._facts.unseen(item.frame.received_ns)
        if not item.before and not unseen:
            _send_state(publisher, item, run)
            return
        frame = self._read_bodies(item.data)
        poses = frame.poses
        if item.before:
            poses = _between(self._read_bodies(item.before.data).poses, poses, item.fraction)
        if rows := [row for row, name in enumerate(frame.names) if name not in unseen]:
            ids, names = _rows(frame.ids, rows), _rows(frame.names, rows)
            origin = run.origin(item, frame.origin)
            publisher.publish(encode_bodies(origin, ids, names, poses[rows]))

    def _send_objects(self, driver: Publisher, publisher: Publisher, item: Item, run: Run) -> None:
        """Where a props node runs, the take drives its props, as any other node might."""
        are_props = item.frame and item.frame.origin.source.endswith(PROPS_SOURCE)
        _send_objects(
            driver if are_props and self._standing.props_are_live else publisher, item, run
        )

    def _send_chat(self, speech: Speech, publisher: Publisher, item: Item, run: Run) -> None:
        if event := speech.line(item):
            self._events.raise_again(publisher, event, item, run)


def _send_unchanged(publisher: Publisher, item: Item, _run: Run) -> None:
    publisher.publish(item.data)


def _send_state(publisher: Publisher, item: Item, run: Run) -> None:
    if (frame := item.frame) and not item.before:
        start = skeletons_cdr.encode_origin(messages.WORLD_FRAME, run.origin(item, frame.origin))
        publisher.publish(start + frame.data[frame.rest :])


def _send_objects(publisher: Publisher, item: Item, run: Run) -> None:
    if not item.before:
        _send_state(publisher, item, run)
        return
    a, b = (messages.from_objects(decode(data, Objects)) for data in (item.before.data, item.data))
    was, will_be = (Poses(each.positions, each.rotations, each.sizes) for each in (a, b))
    poses = _between(was, will_be, item.fraction)
    frame = dataclasses.replace(
        b, origin=run.origin(item, b.origin), positions=poses.positions, rotations=poses.rotations
    )
    publisher.publish(messages.to_objects(frame))


def _between(a: Poses, b: Poses, fraction: float) -> Poses:
    """In straight lines, as the games blend two frames, so these tell them nothing new."""
    if a.positions.shape != b.positions.shape:
        return b
    positions = a.positions + (b.positions - a.positions) * fraction
    return Poses(positions, quat.slerp(a.rotations, b.rotations, fraction), b.confidences)


def _rows(labels: tuple[str, ...], rows: Collection[int]) -> list[str]:
    return [labels[row] for row in rows]
