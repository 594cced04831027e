"""An edge's end of the link."""

import contextlib
import json
import logging
import socket
from collections.abc import AsyncIterator, Callable
from functools import partial
from typing import Any

import numpy as np

from mocap_core.frames import new_epoch
from mocap_core.timeline import Timeline
from mocap_relay import protocol, upstream
from mocap_relay.codec.decoder import Decoder
from mocap_relay.gateway.desk import Desk
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.server import Gateway
from mocap_relay.gateway.world import World
from mocap_relay.link.wire import Envelope, Link, Part, Subjects, labelled
from mocap_relay.named import Named
from mocap_relay.protocol import MAX_SLOTS, TICKS_PER_SECOND, Kind, Malformed
from mocap_relay.upstream import OwnBody

SILENCE_WARNING_S = 5.0
UNLINKED_AFTER_S = 3.0

_log = logging.getLogger(__name__)


class Follower:
    """Rebuilds one of the relay's worlds from its feed. It does no I/O.

    Decoded poses are quantised again, which changes nothing as they lie on the codec's grid. So
    the edge serves each of its spectators exactly as the relay would.
    """

    def __init__(
        self,
        world: World,
        ask: Callable[[bytes], None],
        send_up: Callable[[bytes], None],
        desk: Desk | None = None,
    ) -> None:
        self._desk = desk or Desk()
        self._desk.linked = False
        self._followed, self._has_rulings = -np.inf, False
        self._world, self._ask, self._send_up = world, ask, send_up
        self._id = new_epoch()
        self._expected: tuple[int, int] | None = None
        """The epoch and sequence of the next message; None while we are lost."""
        self._heard: float | None = None
        self._timeline = Timeline()
        self._clock_offset = 0.0
        self._begin()
        world.on_own_body = self._on_own_body

    def on_down(self, data: bytes, now: float) -> None:
        envelope = Envelope.from_bytes(data)
        self._heard = now
        for_us = envelope.edge == self._id
        if envelope.part == Part.SNAPSHOT_BEGINS and for_us:
            self._begin()
        elif (envelope.epoch, envelope.sequence) != self._expected:
            if self._expected:
                self._expected = None
                self.check(now)
            return
        self._expected = None  # Should this message prove malformed, we are lost.
        if envelope.part == Part.LIVE or (envelope.part == Part.SNAPSHOT and for_us):
            if envelope.payload.startswith(b"{"):
                self._on_text(protocol.from_json(envelope.payload), now)
            elif envelope.payload.startswith((bytes([Kind.HANDS]), bytes([Kind.FACE]))):
                detail = protocol.moved_in_time(envelope.payload, self._clock_offset)
                self._world.put_details([Named.from_bytes(detail)])
            else:
                self._on_state(envelope.payload, now)
        self._expected = envelope.epoch, envelope.sequence + 1
        self._followed, self._desk.linked = now, self._has_rulings

    def on_media(self, data: bytes, now: float) -> None:
        if self._desk.linked:  # Or we may not know whose voice is a secret
            self._world.media.put(Parcel.from_bytes(data).moved_in_time(self._clock_offset), now)

    def send_motion(self, publish: Callable[[bytes], None], id: str, message: bytes) -> None:
        publish(labelled(id, protocol.moved_in_time(message, -self._clock_offset)))

    def send_media(self, publish: Callable[[bytes], None], id: str, parcel: Parcel) -> None:
        if self._desk.linked:  # Or its sender may have been muted
            publish(labelled(id, parcel.moved_in_time(-self._clock_offset).to_bytes()))

    def check(self, now: float) -> None:
        """Call now and then: it asks for a snapshot until one comes."""
        if now > self._followed + UNLINKED_AFTER_S:
            self._desk.linked = False
        if self._expected is None:
            self._ask(protocol.to_json({"edge": self._id, "seen": self._world.events.seen}))
        if self._heard is None:
            self._heard = now
        elif now > self._heard + SILENCE_WARNING_S:
            self._heard = np.inf
            _log.warning(
                "nothing arrives for the world %r: is its relay up, with the same nats and "
                "nats_subject?",
                self._world.name,
            )

    def _begin(self) -> None:
        self._decoder = Decoder()
        self._roster: dict[int, dict[str, Any]] = {}
        self._ours = np.full(MAX_SLOTS, -1, np.int64)
        """Our slot for each of the relay's."""
        self._revision = -1
        self._epochs = np.full(MAX_SLOTS, new_epoch(), np.int64)

    def _on_text(self, message: dict[str, Any], now: float) -> None:
        kind = message.pop("type", None)
        try:
            if kind == "fact":
                self._world.set_fact(message["key"], message["value"])
            elif kind == "event":
                self._world.add_event(message, now)
            elif kind == "missed":
                self._world.give_up_events(message["stream"], message["last"])
            elif kind == "roster":
                self._on_roster(message)
            elif kind == "secrets":
                self._world.set_secrets({name: int(r) for name, r in message["ranks"].items()})
            elif kind == "office":
                self._desk.on_message(message["message"], now)
                self._has_rulings = True
        except (AttributeError, KeyError, IndexError, TypeError, ValueError):
            raise Malformed(f"the relay sent a malformed {kind!r} message") from None

    def _on_roster(self, message: dict[str, Any]) -> None:
        for slot in message["removed"]:
            self._roster.pop(slot, None)
            self._decoder.forget(slot)
        self._roster |= {range(MAX_SLOTS).index(e["slot"]): e for e in message["added"]}
        self._revision = -1

    def _on_state(self, payload: bytes, now: float) -> None:
        records, scene = self._decoder.decode(payload), self._world.scene
        if self._revision != scene.revision:
            self._ours[:] = -1
        # Slots are admitted as their poses come and leave by silence, just as at the relay.
        for slot in records.slots[self._ours[records.slots] < 0].tolist():
            if entry := self._roster.get(slot):
                self._ours[slot] = scene.admit(slot, entry)
        self._revision = scene.revision

        sent = records.time / TICKS_PER_SECOND
        self._clock_offset = self._timeline.map(sent, now) - sent
        epochs = self._epochs[records.slots]
        for row in np.flatnonzero(records.cuts):
            slot = records.slots[row]
            self._epochs[slot] += 1
            epochs[row:][records.slots[row:] == slot] += 1
        stamps = records.stamps + protocol.to_ticks(self._clock_offset)
        scene.record(self._ours[records.slots], stamps, epochs, records.poses, now)

    def _on_own_body(self, name: str, body: OwnBody) -> None:
        if self._followed == -np.inf:
            return  # Its sender may have been removed, for all that we know yet.
        on_relay_clock = body._replace(time=body.time - self._clock_offset)
        self._send_up(labelled(name, upstream.encode(on_relay_clock)))


@contextlib.asynccontextmanager
async def following_relay(gateway: Gateway) -> AsyncIterator[None]:
    link, checks, handlers = Link(gateway.settings.nats), [], {}
    media_link, media_handlers = Link(gateway.settings.nats, quiet=True), {}
    gateway.offices.clear()
    for name, world in gateway.worlds.items():
        subjects, desk = Subjects.of(gateway.settings, name), gateway.desks[name]
        desk.gateway = f"{socket.gethostname()}:{gateway.settings.port}"
        desk.send_up = partial(_send_json, partial(link.publish, subjects.office))
        follower = Follower(
            world, partial(link.publish, subjects.resync), partial(link.publish, subjects.up), desk
        )
        desk.send_motion = partial(follower.send_motion, partial(link.publish, subjects.motion))
        desk.send_media = partial(
            follower.send_media, partial(media_link.publish, subjects.media_up)
        )
        media_handlers[subjects.media_down] = follower.on_media
        checks.append(follower.check)
        handlers[subjects.down] = partial(_follow, follower, gateway.pacers[name].poke)
    async with link.running(handlers, checks), media_link.running(media_handlers, ()):
        yield


def _send_json(publish: Callable[[bytes], None], message: object) -> None:
    # Not `to_json`: a request goes up as it came, NaN and all, for the relay to name its fault.
    publish(json.dumps(message).encode())


def _follow(follower: Follower, poke: Callable[[], None], data: bytes, now: float) -> None:
    follower.on_down(data, now)
    poke()
