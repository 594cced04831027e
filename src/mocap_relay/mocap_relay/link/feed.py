"""The relay's end of the link."""

import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial

from mocap_core.frames import new_epoch
from mocap_relay import clock, protocol, tokens, upstream
from mocap_relay.gateway import packets, sight
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.server import Gateway
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.gateway.world import World
from mocap_relay.interest import Interest
from mocap_relay.link.wire import Envelope, Handler, Link, Part, Subjects, unlabelled
from mocap_relay.office.office import Office
from mocap_relay.protocol import Malformed


class _Edges(Spectator):
    """Never skipped: an edge that falls behind loses messages in NATS instead."""

    def send_state(self, packet: Packet, time: int) -> None:
        self.send(packet)


class Feed:
    """Numbers one world's messages for its edges, and answers theirs. It does no I/O."""

    def __init__(
        self,
        world: World,
        publish: Callable[[bytes], None],
        now: float,
        office: Office | None = None,
    ) -> None:
        self._world, self._publish, self._office = world, publish, office
        self._epoch, self._sequence = new_epoch(), 0
        self._edges = _Edges(
            lambda packet: self._send(Part.LIVE, packet.payload), Interest(), rank=sight.LINK
        )
        world.join(self._edges, now)

    def heartbeat(self, now: float) -> None:
        self._send(Part.HEARTBEAT)

    def on_resync(self, data: bytes, now: float) -> None:
        request = protocol.from_json(data)
        edge = protocol.field(request, "edge", int, 0) % 2**64
        snapshot = self._world.snapshot(self._edges, protocol.read_seen(request) or {}, now)
        if self._office:
            snapshot.insert(0, packets.text("office", message=self._office.standing()))
        self._send(Part.SNAPSHOT_BEGINS, edge=edge)
        for packet in snapshot:
            self._send(Part.SNAPSHOT, packet.payload, edge)

    def on_up(self, data: bytes, now: float) -> None:
        name, body = unlabelled(data)
        self._world.on_own_body(tokens.check_name(name), upstream.decode(body, now))

    def on_motion(self, data: bytes, now: float) -> None:
        if self._office:
            self._office.house.on_motion(*unlabelled(data), now)

    def on_media(self, data: bytes, now: float) -> None:
        id, parcel = unlabelled(data)
        if self._office:
            self._office.house.on_media(id, Parcel.from_bytes(parcel), now)

    def on_desk(self, data: bytes, now: float) -> None:
        try:
            if self._office:
                self._office.on_message(protocol.from_json(data), now)
        except (KeyError, TypeError, ValueError):
            raise Malformed("an edge sent a malformed report or call") from None

    def _send(self, part: Part, payload: bytes = b"", edge: int = 0) -> None:
        self._sequence += 1
        self._publish(Envelope(part, self._epoch, self._sequence, edge, payload).to_bytes())


@contextlib.asynccontextmanager
async def feeding_edges(gateway: Gateway) -> AsyncIterator[None]:
    link, feeds = Link(gateway.settings.nats), []
    gateway.link_trouble = lambda: link.trouble
    handlers: dict[str, Handler] = {}
    media_link, media_handlers = Link(gateway.settings.nats, quiet=True), {}
    for name, world in gateway.worlds.items():
        subjects = Subjects.of(gateway.settings, name)
        feed = Feed(world, partial(link.publish, subjects.down), clock.now(), gateway.offices[name])
        feeds.append(feed)
        handlers |= {
            subjects.resync: feed.on_resync,
            subjects.up: feed.on_up,
            subjects.office: feed.on_desk,
            subjects.motion: feed.on_motion,
        }
        media_handlers[subjects.media_up] = feed.on_media
        gateway.offices[name].house.to_edges = partial(_send_down, media_link, subjects.media_down)
    heartbeats = [feed.heartbeat for feed in feeds]
    async with link.running(handlers, heartbeats), media_link.running(media_handlers, ()):
        yield


def _send_down(link: Link, subject: str, parcel: Parcel) -> None:
    link.publish(subject, parcel.to_bytes())
