"""One client's connection for voice and pictures, from its hello on. It does no I/O."""

from __future__ import annotations

from collections.abc import Callable

from mocap_relay import jpeg, protocol
from mocap_relay.allowance import Allowance
from mocap_relay.gateway import packets
from mocap_relay.gateway.door import Door
from mocap_relay.gateway.media import Listener
from mocap_relay.gateway.message_limit import TEXT_COST, MessageLimit
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.session import MAX_STALL_S, Session
from mocap_relay.named import Named
from mocap_relay.protocol import Code, Kind, Malformed, Refusal, field

# Rates are a second, and each has some slack for what a stall in TCP bunches up.
VOICE_PACKETS = 55
VOICE_BYTES = 12_000
MAX_OPUS_BYTES = 1275
PICTURES = 15
PICTURE_BYTES = 18_750
MAX_PICTURE_BYTES = 4000
MAX_PICTURE_SIDE = 128
MAX_LOOKED_AT = 8
IDLE_PROBE_S = 2.0


class MediaSession:
    """Each method raises `Refusal` when the client should be sent away."""

    def __init__(self, owner: Session, send: Callable[[Packet], None], now: float) -> None:
        self.on_dismissal: Callable[[Refusal], None] = lambda refusal: None
        self._owner, self._participant = owner, owner.participant
        self._listener = Listener(send, self._participant.ears)
        self._limit = MessageLimit()
        self._allowances = {
            Kind.VOICE: (Allowance(VOICE_PACKETS, 50), Allowance(VOICE_BYTES, VOICE_BYTES)),
            Kind.PICTURE: (Allowance(PICTURES, 3), Allowance(PICTURE_BYTES, 2 * MAX_PICTURE_BYTES)),
        }
        self._told_of_picture = False
        owner.end_media(Refusal(Code.REPLACED, "this ticket has been used again"))
        owner.end_media = self._end
        owner.world.media.listeners.add(self._listener)
        send(packets.text("welcome"))
        self.check(now)

    @classmethod
    def from_hello(
        cls, door: Door, text: str, send: Callable[[Packet], None], now: float
    ) -> MediaSession:
        owner = door.ticket_holder(field(protocol.read_hello(text), "ticket", str, ""))
        if owner is None:
            raise Refusal(Code.BAD_TOKEN, "this ticket is not that of an open connection")
        return cls(owner, send, now)

    def on_binary(self, data: bytes, now: float) -> None:
        self._limit.count(now)
        if not data or data[0] not in self._allowances:
            return
        message = Named.from_bytes(data).clamped(now)._replace(name="")
        size = len(message.content)
        if message.kind == Kind.VOICE and not 1 < size <= 1 + MAX_OPUS_BYTES:
            raise Malformed(f"a voice message has a level and 1 to {MAX_OPUS_BYTES} bytes of Opus")
        if message.kind == Kind.PICTURE and not self._is_small_picture(message.content):
            return
        count, volume = self._allowances[Kind(message.kind)]
        if count.take(now) and volume.take(now, size):
            self._participant.send_media(message)

    def on_text(self, text: str, now: float) -> None:
        self._limit.count(now, TEXT_COST)
        message = protocol.from_shallow_json(text)
        if message.get("type") == "looking":
            names, had = field(message, "at", list, []), self._listener.looking_at
            if not all(isinstance(name, str) for name in names):
                raise Malformed("'at' must be a list of names")
            times = {name: had.get(name, 0.0) for name in names[:MAX_LOOKED_AT]}
            self._listener.looking_at = dict(sorted(times.items(), key=lambda item: item[1]))

    def on_pong(self, payload: bytes, now: float) -> None:
        self._limit.count(now)
        # Both the ping and its answer may have waited for us.
        self._listener.line.on_pong(payload, now, 2 * self._owner.world.media.lag)

    def on_ping(self, now: float) -> None:
        self._limit.count(now)

    def check(self, now: float) -> None:
        """Call now and then."""
        line = self._listener.line
        if line.unanswered_for(now) > MAX_STALL_S:
            raise Refusal(Code.TIMED_OUT, f"no ping was answered for {MAX_STALL_S:.0f} s")
        if probe := line.probe(now, IDLE_PROBE_S):
            self._listener.send(packets.ping(probe))

    def close(self) -> None:
        self._owner.world.media.listeners.discard(self._listener)
        if self._owner.end_media == self._end:
            self._owner.end_media = lambda refusal: None

    def _end(self, refusal: Refusal) -> None:
        self.close()
        self.on_dismissal(refusal)

    def _is_small_picture(self, picture: bytes) -> bool:
        """A few bytes can declare a picture that would take all of a viewer's memory."""
        size = jpeg.size_of(picture) if len(picture) <= MAX_PICTURE_BYTES else None
        fits = size is not None and all(0 < side <= MAX_PICTURE_SIDE for side in size)
        if not (fits or self._told_of_picture):
            self._told_of_picture = True
            self._participant.notice(
                "picture",
                f"a picture must be a JPEG of at most {MAX_PICTURE_BYTES} bytes, "
                f"and {MAX_PICTURE_SIDE} pixels each way",
            )
        return fits
