"""One client's side of the protocol, from its hello on. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from mocap_relay import protocol, upstream
from mocap_relay.gateway import packets
from mocap_relay.gateway.door import Door
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.gateway.world import World
from mocap_relay.interest import Interest
from mocap_relay.protocol import Code, Kind, Malformed, Refusal, field
from mocap_relay.tokens import Grant, Role

MESSAGES_PER_SECOND = 400
BURST_S = 3.0
TEXT_COST = 10
"""A text message counts as this many, since it may move the spectator to another cohort."""
MAX_STALL_S = 60.0
DEFAULT_PRECISION = 4
MAX_PRECISION = 8


class Session:
    """Each method raises `Refusal` when the client should be sent away."""

    def __init__(self, grant: Grant, world: World, spectator: Spectator, now: float) -> None:
        self.grant = grant
        self.world = world
        self.performing = False
        self._spectator = spectator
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
        token, name, world_name = (field(hello, key, str, "") for key in ("token", "name", "world"))
        grant, world = door.admit(token, name, world_name, now)
        seen = protocol.read_seen(hello)
        spectator = Spectator(send, Interest.from_message(field(hello, "interest", dict, {})))
        welcome = {"world": world.name, "role": grant.role.value, "name": grant.name, "time": now}
        send(packets.text("welcome", version=protocol.VERSION, **welcome, seen=world.events.seen))
        world.join(spectator, now, seen)
        return cls(grant, world, spectator, now)

    @classmethod
    def from_query(
        cls, door: Door, query: Mapping[str, str], send: Callable[[Packet], None], now: float
    ) -> Session:
        """A receiver of Unity's JSON, which says nothing but its URL."""
        grant, world = door.admit(query.get("token", ""), "", query.get("world", ""), now)
        try:
            precision = int(query.get("precision", DEFAULT_PRECISION))
            rate = float(query["rate"]) if "rate" in query else None
        except ValueError:
            raise Malformed("'precision' and 'rate' must be numbers") from None
        if not 0 <= precision <= MAX_PRECISION:
            raise Malformed(f"'precision' must be from 0 to {MAX_PRECISION}")
        spectator = Spectator(send, Interest.from_message({"rate": rate}), precision)
        world.join(spectator, now)
        return cls(grant, world, spectator, now)

    def on_binary(self, message: bytes, now: float) -> None:
        self._count(1, now)
        if self._spectator.json_precision is not None or not message:
            return
        if message[0] == Kind.ACKNOWLEDGEMENT:
            if len(message) != 7:
                raise Malformed("an acknowledgement has 7 bytes")
            self.world.acknowledge(self._spectator, protocol.time_of(message), now)
        elif message[0] in (Kind.TRACKERS, Kind.SKELETON):
            if self.grant.role is Role.SPECTATOR:
                raise Refusal(Code.FORBIDDEN, "a spectator may not send a body")
            self.world.on_own_body(self.grant.name, upstream.decode(message, now))
            self.performing = True

    def on_text(self, text: str, now: float) -> None:
        if self._spectator.json_precision is not None:
            self._count(1, now)
            return
        self._count(TEXT_COST, now)
        message = protocol.from_json(text)
        if message.get("type") == "ping":
            self._spectator.send(packets.text("pong", id=field(message, "id", int, 0), time=now))
        elif message.get("type") == "interest":
            self.world.change_interest(self._spectator, Interest.from_message(message), now)

    def on_pong(self, payload: bytes, now: float) -> None:
        self._count(1, now)
        if self._spectator.json_precision is not None and len(payload) == 6:
            self.world.acknowledge(self._spectator, int.from_bytes(payload, "little"), now)

    def on_ping(self, now: float) -> None:
        self._count(1, now)

    def check(self, now: float) -> None:
        """Call now and then."""
        if now >= self.grant.expires:
            raise Refusal(Code.BAD_TOKEN, "this invitation has expired")
        if protocol.to_ticks(now - MAX_STALL_S) > self._spectator.deadline:
            raise Refusal(Code.TIMED_OUT, f"nothing was acknowledged for {MAX_STALL_S:.0f} s")

    def close(self) -> None:
        self.world.leave(self._spectator)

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
