"""One client's side of the protocol, from its hello on. It does no I/O."""

from __future__ import annotations

import secrets
import struct
from collections.abc import Callable, Mapping
from dataclasses import replace

from mocap_relay import protocol, upstream
from mocap_relay.gateway import packets
from mocap_relay.gateway.door import Admission, Door
from mocap_relay.gateway.message_limit import TEXT_COST, MessageLimit
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.participant import Participant
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.interest import Interest
from mocap_relay.office.directory import REFRESH_S, Member
from mocap_relay.office.orders import Order
from mocap_relay.presence import BACKSTAGE, Presence
from mocap_relay.protocol import Code, Kind, Malformed, Refusal, field
from mocap_relay.tokens import Grant, Role

MAX_STALL_S = 60.0
DEFAULT_PRECISION = 4
MAX_PRECISION = 8
_PING = struct.Struct("<d")


class Session:
    """Each method raises `Refusal` when the client should be sent away."""

    def __init__(
        self,
        admission: Admission,
        send: Callable[[Packet], None],
        interest: Interest,
        now: float,
        json_precision: int | None = None,
    ) -> None:
        self.grant = admission.grant()
        self.world, self._desk = admission.world, admission.desk
        self.id = self._desk.new_id()
        self.send = send
        self.performing = False
        self.dismissal: Refusal | None = None
        """Set once an operator has removed it."""
        self.on_dismissal: Callable[[Refusal], None] = lambda refusal: None
        self.ticket = secrets.token_urlsafe(16)
        """It opens the connection for voice and pictures."""
        self.end_media: Callable[[Refusal], None] = lambda refusal: None
        self.participant = Participant(
            self.id, self._desk, send if json_precision is None else lambda packet: None
        )
        self._has_entered = self._monitoring = False
        self._admission = admission
        self._spectator = Spectator(send, interest, json_precision, self.grant.role.rank)
        self._ping = self._pinged = 0.0
        self._limit = MessageLimit()

    @classmethod
    def from_hello(
        cls, door: Door, text: str, send: Callable[[Packet], None], now: float
    ) -> Session:
        hello = protocol.read_hello(text)
        token, name, world, client = (
            field(hello, key, str, "") for key in ("token", "name", "world", "client")
        )
        admission, seen = door.admit(token, name, world, client, now), protocol.read_seen(hello)
        session = cls(
            admission, send, Interest.from_message(field(hello, "interest", dict, {})), now
        )
        session._wish(Presence.from_message(field(hello, "presence", dict, {})))
        session._welcome(now)
        return session._join(now, seen)

    @classmethod
    def from_query(
        cls, door: Door, query: Mapping[str, str], send: Callable[[Packet], None], now: float
    ) -> Session:
        """A receiver of Unity's JSON, which says nothing but its URL."""
        token, world, client = (query.get(key, "") for key in ("token", "world", "client"))
        admission = door.admit(token, "", world, client, now)
        try:
            precision = int(query.get("precision", DEFAULT_PRECISION))
            rate = float(query["rate"]) if "rate" in query else None
        except ValueError:
            raise Malformed("'precision' and 'rate' must be numbers") from None
        if not 0 <= precision <= MAX_PRECISION:
            raise Malformed(f"'precision' must be from 0 to {MAX_PRECISION}")
        return cls(admission, send, Interest.from_message({"rate": rate}), now, precision)._join(
            now
        )

    def on_binary(self, message: bytes, now: float) -> None:
        self._limit.count(now)
        if self._spectator.json_precision is not None or not message:
            return
        if message[0] == Kind.ACKNOWLEDGEMENT:
            if len(message) != 7:
                raise Malformed("an acknowledgement has 7 bytes")
            self.world.acknowledge(self._spectator, protocol.time_of(message), now)
        elif message[0] in (Kind.TRACKERS, Kind.SKELETON):
            self._on_body(message, now)
        elif message[0] == Kind.MOVE:
            self.participant.move_prop(message, now)

    def on_text(self, text: str, now: float) -> None:
        if self._spectator.json_precision is not None:
            self._limit.count(now)
            return
        self._limit.count(now, TEXT_COST)
        message = protocol.from_shallow_json(text)
        kind = message.get("type")
        if kind == "ping":
            self.send(packets.text("pong", id=field(message, "id", int, 0), time=now))
        elif kind == "interest":
            self.world.change_interest(self._spectator, Interest.from_message(message), now)
            self._desk.note(self)
        elif kind == "monitor":
            self._monitoring = message.get("on") is not False
            self._desk.monitor(self, self._monitoring)
            self.settle()
        elif kind == "presence":
            self._wish(Presence.from_message(message))
            self._desk.note(self)
        elif kind == "chat":
            self.participant.chat(message, now)
        elif kind == "react":
            self.participant.react(message, now)
        elif kind == "prop":
            self.participant.handle_prop(message, now)
        elif kind == "call":
            id, service = field(message, "id", int, 0), field(message, "service", str, "")
            request = message.get("request")
            self._desk.call(self, id, service, {} if request is None else request, now)

    def on_pong(self, payload: bytes, now: float) -> None:
        self._limit.count(now)
        if self._spectator.json_precision is not None and len(payload) == 6:
            self.world.acknowledge(self._spectator, int.from_bytes(payload, "little"), now)
        elif payload == _PING.pack(self._pinged):
            self._ping = now - self._pinged
            self._desk.note(self)

    def on_ping(self, now: float) -> None:
        self._limit.count(now)

    def check(self, now: float) -> None:
        """Call now and then."""
        self.grant.check(now)
        if self.dismissal:
            return
        if now >= self._pinged + REFRESH_S:
            self._pinged = now
            self.send(packets.ping(_PING.pack(now)))
            self._desk.note(self)
        if protocol.to_ticks(now - MAX_STALL_S) > self._spectator.deadline:
            raise Refusal(Code.TIMED_OUT, f"nothing was acknowledged for {MAX_STALL_S:.0f} s")

    def obey(self, now: float) -> None:
        """Call when the desk's rulings or orders have changed."""
        try:
            grant = self._admission.grant()
        except Refusal as refusal:
            self.dismissal = refusal
            self.on_dismissal(refusal)
            return
        if grant != self.grant:
            self._change_role(grant, now)
        self.settle()

    def settle(self) -> None:
        """Works out its channel, after any change."""
        participant, role = self.participant, self.grant.role
        was = participant.channel, participant.order
        key = self._admission.invitation or self._admission.client
        participant.update(role, self._desk.orders.get(key, Order()))
        overhears = self._monitoring and role is Role.OPERATOR
        self._spectator.backstage = overhears or participant.channel == BACKSTAGE
        if self in self._desk.sessions and was != (participant.channel, participant.order):
            self._desk.note(self)

    def member(self, gateway: str) -> Member:
        grant, admission, view = self.grant, self._admission, self._spectator.interest.view
        return Member(
            id=self.id,
            name=grant.name,
            role=grant.role.value,
            gateway=gateway,
            ping=round(self._ping, 5),
            view=vars(view) if view else None,
            client=admission.client,
            invitation=admission.invitation,
            invited_as=admission.invited.role.value,
            wish=vars(self.participant.wish),
            in_audience=self.participant.in_audience,
            channel=self.participant.channel,
            muted=self.participant.order.muted,
            told=self.participant.person.get("revision", 0),
            claim=self.participant.person.get("claim"),
        )

    def close(self) -> None:
        self.world.leave(self._spectator)
        self._desk.leave(self)
        self.end_media(Refusal(Code.BAD_TOKEN, "the connection that gave this ticket has ended"))

    def _change_role(self, grant: Grant, now: float) -> None:
        self.grant = grant
        self.performing &= grant.role is not Role.SPECTATOR
        if self._spectator.json_precision is None:
            self.send(packets.text("role", role=grant.role.value, name=grant.name))
        self.world.change_rank(self._spectator, grant.role.rank, now)
        self._desk.brief(self)
        self._desk.note(self)

    def _wish(self, wish: Presence) -> None:
        self.participant.wish = replace(wish, name="") if self._admission.invitation else wish
        self._has_entered |= bool(wish.place)
        self.settle()

    def _on_body(self, message: bytes, now: float) -> None:
        participant = self.participant
        if not participant.in_audience:
            body, chose = upstream.decode(message, now), participant.wish.name
            if name := participant.person.get("given_name") if chose else self.grant.name:
                self.world.on_own_body(name, body)
                self.performing = True
        elif self._has_entered:
            participant.send_trackers(message)
        # One who was made a spectator may have frames on their way, and can stay to watch.
        elif self.grant is self._admission.invited:
            raise Refusal(Code.FORBIDDEN, "a spectator may not send a body without a place")

    def _welcome(self, now: float) -> None:
        you = {"role": self.grant.role.value, "name": self.grant.name, "id": self.id}
        you["ticket"] = self.ticket
        here = {"world": self.world.name, "time": now, "seen": self.world.events.seen}
        self.send(packets.text("welcome", version=protocol.VERSION, **you, **here))

    def _join(self, now: float, seen: Mapping[str, int] | None = None) -> Session:
        self.world.join(self._spectator, now, seen)
        self._desk.note(self)
        return self
