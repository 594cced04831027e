"""One world's participants, to and from its topics: the audience's bodies, voices and props."""

import array
import asyncio
from collections.abc import Callable
from functools import partial

from rclpy.node import Node

from mocap_core import frames
from mocap_core.frames import NANOSECONDS, BodyFrame, Stamper
from mocap_core.ros import qos, state, topics
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import from_time, to_header
from mocap_core.timeline import Timeline
from mocap_msgs.msg import PropMove, PropRequest, SourceFrame, Voice
from mocap_relay import clock, named
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.media_session import MAX_OPUS_BYTES
from mocap_relay.gateway.world import World
from mocap_relay.named import Move, Named
from mocap_relay.office.crowd import FASTEST
from mocap_relay.office.house import House, Outlets
from mocap_relay.office.requests import Fields
from mocap_relay.presence import AUDIENCE, STAGE
from mocap_relay.protocol import MAX_NAME_LENGTH
from mocap_relay.ros.cast import CastGate
from mocap_relay.ros.reports import listen
from mocap_relay.ros.sources import Sources, ros_time

VOICE_LEAD_S = 0.25
"""A node that makes speech may publish it a little ahead of its time."""


class Participants:
    """Everything but its subscriptions' hand-over runs on the loop."""

    def __init__(self, node: Node, prefix: str, world: World, house: House, gate: CastGate) -> None:
        self._node, self._world, self._house = node, world, house
        self._ros_ns: Callable[[float], int] = partial(ros_time, node)
        self._stampers = Sources(Stamper)
        self._timelines = Sources(lambda _: Timeline(VOICE_LEAD_S))
        self._bodies = state.tracker_publisher(node, prefix + topics.SOURCE_TRACKERS)
        self._events = EventPublisher(node, prefix + topics.CHAT)
        self._voices = node.create_publisher(Voice, prefix + topics.VOICES, qos.STATE)
        self._requests = node.create_publisher(
            PropRequest, prefix + topics.PROP_REQUESTS, qos.EVENTS
        )
        self._moves = node.create_publisher(PropMove, prefix + topics.PROP_MOVES, qos.STATE)
        on_voice = gate.after_cast(self._on_voice, hold=False)
        listen(node, Voice, prefix + topics.SOURCE_VOICES, on_voice, qos.STATE)
        house.outlets = Outlets(self._event, self._voice, self._prop_request, self._prop_move)

    def start(self) -> Callable[[], object]:
        """Returns what stops it."""
        return asyncio.create_task(self._publish_crowd()).cancel

    async def _publish_crowd(self) -> None:
        crowd, stamper, due = self._house.crowd, Stamper(frames.AUDIENCE), clock.now()
        while True:
            due = max(due, clock.now() - 2 / crowd.rate) + 1 / crowd.rate
            await asyncio.sleep(due - clock.now())
            self._is_recorded()
            if sample := crowd.sample(now := clock.now()):
                origin = stamper.next(self._ros_ns(now - 1 / FASTEST))
                self._bodies(BodyFrame(origin, *sample))

    def _is_recorded(self) -> bool:
        """By anyone: `ros2 bag record` does not announce itself as our recorder does."""
        recorded = bool(self._voices.get_subscription_count())
        self._world.set_fact("recording", {"on": recorded})
        return recorded

    def _event(self, kind: str, performer: str, details: Fields) -> None:
        self._events.publish(kind, self._ros_ns(clock.now()), performer, details)

    def _voice(self, parcel: Parcel) -> None:
        if not self._is_recorded():
            return
        _, time, name, content = parcel.message
        origin = self._stampers[f"voice/{name}"].next(self._ros_ns(time))
        frame = SourceFrame(
            source=origin.source, epoch=origin.epoch, sequence=origin.sequence, parts=1
        )
        voice = Voice(header=to_header(origin.stamp_ns), frame=frame, speaker=name)
        voice.channel, voice.level = parcel.channel, min(content[0], named.QUIETEST)
        voice.opus = array.array("B", content[1:])
        self._voices.publish(voice)

    def _prop_request(self, fields: Fields) -> None:
        self._requests.publish(PropRequest(header=to_header(self._ros_ns(clock.now())), **fields))

    def _prop_move(self, person: str, message: Named, move: Move) -> None:
        header = to_header(self._ros_ns(message.time))
        moved = PropMove(header=header, person=person, prop=message.name, size=move.size)
        at, turn = moved.pose.position, moved.pose.orientation
        at.x, at.y, at.z = move.position
        turn.x, turn.y, turn.z, turn.w = move.rotation
        self._moves.publish(moved)

    def _on_voice(self, voice: Voice) -> None:
        now, source, channel = clock.now(), voice.frame.source, voice.channel or STAGE
        if channel not in (STAGE, AUDIENCE) or not 0 < len(voice.opus) <= MAX_OPUS_BYTES:
            self._node.get_logger().warning(
                f"dropped a voice of {voice.speaker!r}: it needs the channel {STAGE!r} or "
                f"{AUDIENCE!r}, and 1 to {MAX_OPUS_BYTES} bytes of Opus",
                throttle_duration_sec=state.WARNING_PERIOD_S,
            )
            return
        name = self._house.people.name_on_stage(voice.speaker[:MAX_NAME_LENGTH], source)
        time = self._timelines[source].map(from_time(voice.header.stamp) / NANOSECONDS, now)
        message = named.voice(time, name, voice.level, bytes(voice.opus))
        self._house.pass_on(Parcel(message, channel, live=False), now)
