"""One world's topics, to and from its part of the gateway."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from rclpy.node import Node
from rclpy.subscription import Subscription

from mocap_core.frames import NANOSECONDS, BodyFrame, ObjectFrame, Origin, Stamper, is_audience
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import from_time
from mocap_msgs.msg import Arena, Event, Props, Score
from mocap_relay import clock
from mocap_relay.delay_line import DelayLine
from mocap_relay.event_numbering import EventNumbering, event_time, read_details
from mocap_relay.gateway.pacer import WAIT_FOR_PARTS_S, WAIT_FOR_PERFORMERS_S, Pacer
from mocap_relay.gateway.scene import GONE_AFTER_S
from mocap_relay.gateway.world import World
from mocap_relay.office.people import REMOTE
from mocap_relay.protocol import MAX_NAME_LENGTH
from mocap_relay.ros.cast import CastGate
from mocap_relay.ros.fields import to_fields
from mocap_relay.ros.reports import listen
from mocap_relay.ros.sources import Sources, ros_time
from mocap_relay.upstream import OwnBody

ORPHANED_AFTER_S = 2.0
"""Facts outlast their last publisher by this much, in case it is restarting."""


class Bridge:
    """ROS calls back on its own thread; everything that touches the world runs on the loop."""

    def __init__(
        self,
        node: Node,
        prefix: str,
        world: World,
        pacer: Pacer,
        gate: CastGate,
        playout_delay: float = 0.0,
    ) -> None:
        self._node, self._world, self._pacer = node, world, pacer
        self._playout_delay = playout_delay
        self._playout = DelayLine()
        self._numbering = EventNumbering()
        self._stampers = Sources(Stamper)
        scene = world.scene
        on_bodies, on_objects = (
            partial(self._put, put) for put in (scene.put_bodies, scene.put_objects)
        )
        state.subscribe_skeletons(
            node, prefix + topics.SKELETONS, gate.after_cast(on_bodies, hold=False)
        )
        state.subscribe_objects(
            node, prefix + topics.OBJECTS, gate.after_cast(on_objects, hold=False)
        )
        on_hands, on_faces = (
            gate.after_cast(partial(self._put_details, put), hold=False)
            for put in (world.put_hands, world.put_faces)
        )
        state.subscribe_hands(node, prefix + topics.HANDS, on_hands)
        state.subscribe_faces(node, prefix + topics.FACES, on_faces)
        on_event = gate.after_cast(self._on_event, hold=True)
        listen(node, Event, prefix + topics.EVENTS, on_event, qos.EVENTS)
        self._fact_readers = {
            key: node.create_subscription(
                kind, prefix + topic, gate.after_cast(handle, hold=True), qos.FACT_READER
            )
            for key, kind, topic, handle in (
                ("score/", Score, topics.SCORE, self._on_score),
                ("arena/", Arena, topics.ARENA, self._on_arena),
                ("props", Props, topics.PROPS, self._on_props),
            )
        }
        """By how the keys of their facts start."""
        self._published_at = dict.fromkeys(self._fact_readers, clock.now())
        self._publish_skeleton = state.skeleton_publisher(node, prefix + topics.SOURCE_SKELETONS)
        self._publish_trackers = state.tracker_publisher(node, prefix + topics.SOURCE_TRACKERS)
        world.on_own_body = self._on_own_body

    def tidy(self) -> None:
        """Takes down what nobody stands behind any more, such as the court of an ended replay."""
        for key, reader in self._fact_readers.items():
            if reader.get_publisher_count():
                self._published_at[key] = clock.now()
            is_orphaned = clock.now() > self._published_at[key] + ORPHANED_AFTER_S
            if is_orphaned and self._world.withdraw_facts(key):
                self._fact_readers[key] = self._renewed(reader)

    def close(self) -> None:
        """Frames that are not yet due would find their publishers gone."""
        self._playout.clear()

    def _renewed(self, reader: Subscription) -> Subscription:
        """DDS gives a reader nothing twice, even from a publisher that was cut off and is back."""
        self._node.destroy_subscription(reader)
        return self._node.create_subscription(
            reader.msg_type, reader.topic, reader.callback, reader.qos_profile
        )

    def _put(
        self, put: Callable[[Any, float], None], frames: Sequence[BodyFrame | ObjectFrame]
    ) -> None:
        now = clock.now()
        for frame in frames:
            put(frame, now)
        self._pacer.poke(min(_patience(frame.origin) for frame in frames))

    def _put_details(self, put: Callable[[Any, float], None], frames: Sequence[object]) -> None:
        for frame in frames:
            put(frame, clock.now())
        self._pacer.poke(WAIT_FOR_PARTS_S)  # Their bodies may be just behind

    def _on_event(self, event: Event) -> None:
        now, id, details = clock.now(), event.id, read_details(event.details)
        stream, sequence = self._numbering.number(id.origin, id.epoch, id.sequence)
        message = {
            "stream": stream,
            "sequence": sequence,
            "time": event_time(from_time(event.header.stamp) / NANOSECONDS, now),
            "kind": event.kind[:MAX_NAME_LENGTH],
            "performer": event.performer[:MAX_NAME_LENGTH],
            "details": details,
        }
        self._world.add_event(message, now)
        # At once, or someone who takes up a role would stand beside themselves for a second.
        # An old event, as after our restart, says nothing of who is here now.
        if event.kind == "leave" and from_time(event.header.stamp) > self._recent_ns():
            self._world.scene.remove_body(str(details.get("source")), str(details.get("id")))

    def _recent_ns(self) -> float:
        return float(self._node.get_clock().now().nanoseconds - GONE_AFTER_S * NANOSECONDS)

    def _on_score(self, score: Score) -> None:
        lists = {key: list(getattr(score, key)) for key in ("players", "points", "attempts")}
        left = score.seconds_left if math.isfinite(score.seconds_left) else 0.0
        bout = {"round": score.round, "phase": score.phase, "seconds_left": left}
        self._world.set_fact(f"score/{score.game}", {"game": score.game, **lists, **bout})

    def _on_arena(self, arena: Arena) -> None:
        position = [arena.position.x, arena.position.y, arena.position.z]
        if not math.isfinite(sum(position) + arena.yaw):
            self._node.get_logger().warning(f"the {arena.game} arena has a NaN or an infinity")
            return
        value = {"game": arena.game, "position": position, "yaw": arena.yaw}
        self._world.set_fact(f"arena/{arena.game}", value)

    def _on_props(self, props: Props) -> None:
        self._world.set_fact("props", to_fields(props.props))

    def _on_own_body(self, name: str, body: OwnBody) -> None:
        origin = self._stampers[REMOTE + name].next(ros_time(self._node, body.time))
        frame = BodyFrame(origin, (name,), (name,), body.pose[None], np.array([body.height]))
        publish = self._publish_skeleton if body.whole else self._publish_trackers
        if self._playout_delay:
            self._playout.put(name, body.time + self._playout_delay, partial(publish, frame))
        else:
            publish(frame)


def _patience(origin: Origin) -> float:
    if is_audience(origin.source):
        return WAIT_FOR_PERFORMERS_S
    return WAIT_FOR_PARTS_S if origin.part + 1 < origin.parts else 0.0
