"""Handing voices and pictures to one gateway's listeners. It does no I/O."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from mocap_relay.gateway import packets
from mocap_relay.gateway.line import Line
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.scene import Scene
from mocap_relay.named import Named
from mocap_relay.presence import AUDIENCE, BACKSTAGE, CHANNELS
from mocap_relay.protocol import Kind, Malformed

GATHER_S = 0.02
"""A write costs the same for one voice as for five, so a packet's length of them go together."""
SILENT_AFTER_S = 0.3
PICTURE_KEPT_S = 1.0
LAG_KEPT, LAG_STEP_S = 0.95, 0.005
"""From one flush to the next. It rises slowly, or one stall would hide a real queue for a while."""


class Parcel(NamedTuple):
    """A voice packet or a picture that the office has passed."""

    message: Named
    channel: str
    live: bool = True
    """From a client, who needs no echo of it, rather than from a replay or a node."""

    def to_bytes(self) -> bytes:
        return bytes([CHANNELS.index(self.channel), self.live]) + self.message.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Parcel":
        message = Named.from_bytes(data[2:])
        if data[0] >= len(CHANNELS) or not message.content:
            raise Malformed("a voice or picture on NATS has no channel, or is empty")
        return cls(message, CHANNELS[data[0]], bool(data[1]))

    def moved_in_time(self, seconds: float) -> "Parcel":
        return self._replace(message=self.message._replace(time=self.message.time + seconds))


class Ears(NamedTuple):
    """What decides whom a listener hears."""

    name: str
    rank: int
    backstage: bool


class Listener:
    def __init__(self, send: Callable[[Packet], None], ears: Callable[[], Ears]) -> None:
        self.send, self.ears = send, ears
        self.line = Line()
        self.looking_at: dict[str, float] = {}
        """The time of the last picture sent of each. Whoever has waited longest is first."""


class _Speaker(NamedTuple):
    name: str
    channel: str
    live: bool


class Media:
    def __init__(self, scene: Scene) -> None:
        self.listeners: set[Listener] = set()
        self.on_news: Callable[[], None] = lambda: None
        """It should lead to a `flush` within `GATHER_S`."""
        self.lag = 0.0
        """How late this process has been for its work lately, in seconds."""
        self._scene = scene
        self._waiting: dict[_Speaker, list[bytes]] = {}
        self._heard: dict[_Speaker, float] = {}
        """In the order in which they began to speak."""
        self._pictures: dict[str, tuple[float, bytes]] = {}

    def put(self, parcel: Parcel, now: float) -> None:
        if not self.listeners:
            return
        message, framed = parcel.message, packets.binary(parcel.message.to_bytes()).framed
        if message.kind == Kind.PICTURE:
            self._pictures[message.name] = now, framed
        else:
            speaker = _Speaker(message.name, parcel.channel, parcel.live)
            self._waiting.setdefault(speaker, []).append(framed)
            self._heard[speaker] = now
        self.on_news()

    def flush(self, now: float, late_by: float = 0.0) -> None:
        self.lag = max(min(late_by, self.lag + LAG_STEP_S), LAG_KEPT * self.lag)
        self._heard = {who: at for who, at in self._heard.items() if at > now - SILENT_AFTER_S}
        self._pictures = {n: p for n, p in self._pictures.items() if p[0] > now - PICTURE_KEPT_S}
        speakers = sorted(self._heard, key=lambda speaker: speaker.channel == AUDIENCE)
        names = {speaker.name for speaker in speakers}
        audible: dict[Ears, list[_Speaker]] = {}
        mixes: dict[Hashable, bytes] = {}
        for listener in self.listeners:
            line, ears = listener.line, listener.ears()
            if line.is_stalled(now):
                continue
            alike = ears if ears.name in names else Ears("", ears.rank, ears.backstage)
            if alike not in audible:
                audible[alike] = [each for each in speakers if self._hears(alike, each)]
            mix = alike, line.voices_to_send(len(audible[alike]))
            if mix not in mixes:
                chosen = audible[alike][: mix[1]]
                mixes[mix] = b"".join(b for each in chosen for b in self._waiting.get(each, ()))
            if data := mixes[mix] + self._pictures_for(listener, ears.rank, now):
                probe = line.probe(now)
                listener.send(Packet(b"", packets.ping(probe).framed + data if probe else data))
        self._waiting.clear()
        if self._pictures:  # Some may be waiting for room
            self.on_news()

    def _hears(self, ears: Ears, speaker: _Speaker) -> bool:
        return (
            not (speaker.live and speaker.name == ears.name)
            and (ears.backstage or speaker.channel != BACKSTAGE)
            and self._scene.secrets.get(speaker.name, 0) <= ears.rank
        )

    def _pictures_for(self, listener: Listener, rank: int, now: float) -> bytes:
        data, sent = b"", listener.looking_at
        for name in list(sent):
            arrived, framed = self._pictures.get(name, (0.0, b""))
            if arrived <= sent[name] or not self._scene.shows(name, rank):
                continue
            if not listener.line.takes_picture(len(framed), now):
                # With nothing else to send, only a ping can tell that there is room again.
                if probe := listener.line.probe(now):
                    listener.send(packets.ping(probe))
                break
            del sent[name]
            sent[name] = arrived
            data += framed
        return data
