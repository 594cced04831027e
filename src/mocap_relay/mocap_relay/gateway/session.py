"""One client's side of the protocol, from its hello on. It does no I/O."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping

from mocap_relay import protocol, upstream
from mocap_relay.gateway import packets
from mocap_relay.gateway.door import Admission, Door
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.interest import Interest
from mocap_relay.office.directory import REFRESH_S, Member
from mocap_relay.protocol import Code, Kind, Malformed, Refusal, field
from mocap_relay.tokens import Role

MESSAGES_PER_SECOND = 400
BURST_S = 3.0
TEXT_COST = 10
"""A text message counts as this many, since it may move the spectator to another cohort."""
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
        self._admission = admission
        self._spectator = Spectator(send, interest, json_precision, self.grant.role.rank)
        self._ping = self._pinged = 0.0
        self._allowance = MESSAGES_PER_SECOND * BURST_S
        self._last_heard = now

    @classmethod
    def from_hello(
        cls, door: Door, text: str, send: Callable[[Packet], None], now: float
    ) -> Session:
        hello = protocol.from_json(text)
        if hello.get("type") != "hello":
            raise Malformed("the first message must be a hello")
        if hello.get("version") != protocol.VERSION:
            raise Malformed(f"this gateway speaks protocol version {protocol.VERSION}")
        token, name, world, client = (
            field(hello, key, str, "") for key in ("token", "name", "world", "client")
        )
        admission, seen = door.admit(token, name, world, client, now), protocol.read_seen(hello)
        session = cls(
            admission, send, Interest.from_message(field(hello, "interest", dict, {})), now
        )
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
        self._count(1, now)
        if self._spectator.json_precision is not None or not message:
            return
        if message[0] == Kind.ACKNOWLEDGEMENT:
            if len(message) != 7:
                raise Malformed("an acknowledgement has 7 bytes")
            self.world.acknowledge(self._spectator, protocol.time_of(message), now)
        elif message[0] in (Kind.TRACKERS, Kind.SKELETON):
            if self.grant.role is not Role.SPECTATOR:
                self.world.on_own_body(self.grant.name, upstream.decode(message, now))
                self.performing = True
            # One who was made a spectator may have frames on their way, and can stay to watch.
            elif self.grant is self._admission.invited:
                raise Refusal(Code.FORBIDDEN, "a spectator may not send a body")

    def on_text(self, text: str, now: float) -> None:
        if self._spectator.json_precision is not None:
            self._count(1, now)
            return
        self._count(TEXT_COST, now)
        message = protocol.from_json(text)
        kind = message.get("type")
        if kind == "ping":
            self.send(packets.text("pong", id=field(message, "id", int, 0), time=now))
        elif kind == "interest":
            self.world.change_interest(self._spectator, Interest.from_message(message), now)
            self._desk.note(self)
        elif kind == "monitor":
            self._desk.monitor(self, message.get("on") is not False)
        elif kind == "call":
            id, service = field(message, "id", int, 0), field(message, "service", str, "")
            request = message.get("request")
            self._desk.call(self, id, service, {} if request is None else request, now)

    def on_pong(self, payload: bytes, now: float) -> None:
        self._count(1, now)
        if self._spectator.json_precision is not None and len(payload) == 6:
            self.world.acknowledge(self._spectator, int.from_bytes(payload, "little"), now)
        elif payload == _PING.pack(self._pinged):
            self._ping = now - self._pinged
            self._desk.note(self)

    def on_ping(self, now: float) -> None:
        self._count(1, now)

    def check(self, now: float) -> None:
        """Call now and then."""
        self.grant.check(now)
        if self.dismissal:
            return
        if now >= self._pinged + REFRESH_S:
            self._pinged = now
            self.send(Packet(b"", packets.frame(packets.PING, _PING.pack(now))))
            self._desk.note(self)
        if protocol.to_ticks(now - MAX_STALL_S) > self._spectator.deadline:
            raise Refusal(Code.TIMED_OUT, f"nothing was acknowledged for {MAX_STALL_S:.0f} s")

    def obey(self, now: float) -> None:
        """Call when the desk's rulings have changed."""
        try:
            grant = self._admission.grant()
        except Refusal as refusal:
            self.dismissal = refusal
            self.on_dismissal(refusal)
            return
        if grant == self.grant:
            return
        self.grant = grant
        self.performing &= grant.role is not Role.SPECTATOR
        if self._spectator.json_precision is None:
            self.send(packets.text("role", role=grant.role.value, name=grant.name))
        self.world.change_rank(self._spectator, grant.role.rank, now)
        self._desk.brief(self)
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
        )

    def close(self) -> None:
        self.world.leave(self._spectator)
        self._desk.leave(self)

    def _welcome(self, now: float) -> None:
        you = {"role": self.grant.role.value, "name": self.grant.name, "id": self.id}
        here = {"world": self.world.name, "time": now, "seen": self.world.events.seen}
        self.send(packets.text("welcome", version=protocol.VERSION, **you, **here))

    def _join(self, now: float, seen: Mapping[str, int] | None = None) -> Session:
        self.world.join(self._spectator, now, seen)
        self._desk.note(self)
        return self

    def _count(self, cost: int, now: float) -> None:
        earned = (now - self._last_heard) * MESSAGES_PER_SECOND
        self._allowance = min(self._allowance + earned, MESSAGES_PER_SECOND * BURST_S) - cost
        self._last_heard = now
        if self._allowance < 0:
            raise Refusal(
                Code.TOO_MANY,
                f"too many messages: at most {MESSAGES_PER_SECOND} a second, "
                f"of which a text message counts as {TEXT_COST}",
            )
