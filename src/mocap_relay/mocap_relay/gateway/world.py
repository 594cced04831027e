"""One world of a gateway: its scene, facts, events and spectators."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from mocap_core import rig
from mocap_core.frames import AUDIENCE, FaceFrame, HandFrame
from mocap_relay.gateway import packets, sight
from mocap_relay.gateway.audience import Audience
from mocap_relay.gateway.details import Details
from mocap_relay.gateway.event_log import BACKSTAGE_STREAM, EventLog
from mocap_relay.gateway.media import Media
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.scene import Scene
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.interest import Interest
from mocap_relay.named import Named
from mocap_relay.protocol import to_json, to_ticks
from mocap_relay.upstream import OwnBody

MAX_FACTS = 256


class World:
    """Feed `scene`, then call `tick`. Every `now` is in seconds on the gateway's clock."""

    def __init__(self, name: str, rate: float = 60.0) -> None:
        self.name = name
        self.scene = Scene(rate)
        self.events = EventLog()
        self.media = Media(self.scene)
        self.on_own_body: Callable[[str, OwnBody], None] = lambda name, body: None
        """Takes what a performer's client sends up."""
        self.knows_secrets = True
        """While it does not, edges go on keeping those that they had."""
        self._audience = Audience(self.scene)
        self._details = Details(self.scene)
        self._waiting_details: dict[tuple[int, str], Packet] = {}
        self._audience_secret: sight.Secrets = {}
        self._facts: dict[str, object] = {}
        self._listeners: list[set[Spectator]] = [set() for _ in range(sight.LINK + 1)]
        """By rank."""
        self._listed: list[set[int]] = [set() for _ in self._listeners]
        """The slots in each rank's roster."""
        self._revision = self.scene.revision
        self._time = 0
        self.set_fact("rig", {"name": rig.NAME, "joints": rig.JOINTS, "parents": rig.PARENTS})

    @property
    def behind(self) -> int:
        """How many spectators are being skipped."""
        return len(self._audience.behind)

    def put_hands(self, frame: HandFrame, now: float) -> None:
        self.put_details(self._details.of_hands(frame, now))

    def put_faces(self, frame: FaceFrame, now: float) -> None:
        messages = self._details.of_faces(frame, now)
        self.set_fact("shapes", list(self._details.shapes))
        self.put_details(messages)

    def put_details(self, messages: Iterable[Named]) -> None:
        """Hands and faces go out with the next tick."""
        for message in messages:
            self._waiting_details[message.kind, message.name] = packets.binary(message.to_bytes())
            self.scene.has_news = True

    def set_fact(self, key: str, value: object) -> None:
        if self._facts.get(key) != value and (key in self._facts or len(self._facts) < MAX_FACTS):
            to_json(value)  # One that cannot be sent must fail here, and not at every join.
            self._facts[key] = value
            self._tell_fact(key)

    def withdraw_facts(self, *prefixes: str) -> bool:
        """They stay as null, which also reaches an edge that has to catch up. True if any stood."""
        standing = [k for k, v in self._facts.items() if k.startswith(prefixes) and v is not None]
        for key in standing:
            self.set_fact(key, None)
        return bool(standing)

    def set_secrets(self, secrets: sight.Secrets) -> None:
        """It binds all that is sent from now on."""
        secrets = {**secrets, **self._audience_secret}
        if self.knows_secrets and secrets == self.scene.secrets:
            return
        self.knows_secrets = True
        old, ranks = self.scene.secrets, sight.RANKS
        self.scene.keep_secret(secrets)
        self.tell_edges("secrets", ranks=secrets)
        self._tell_roster()
        for key, value in self._facts.items():
            censor = sight.censored
            if any(censor(key, value, old, r) != censor(key, value, secrets, r) for r in ranks):
                self._tell_fact(key)

    def hide_audience(self, least_rank: int) -> None:
        """Its bodies are seen from this rank up."""
        self._audience_secret = {AUDIENCE: least_rank} if least_rank else {}
        if self.knows_secrets:
            self.set_secrets({n: rank for n, rank in self.scene.secrets.items() if n != AUDIENCE})

    def add_event(self, event: Mapping[str, Any], now: float) -> None:
        """`event` has the keys of the protocol's event message, except `type`."""
        self.give_up_events(event["stream"], event["sequence"] - 1)
        if rank := sight.event_rank(event, self.scene.secrets):
            event = {**event, "seen_by": sight.SEEN_BY[rank]}
        self._tell(event["stream"], self.events.add(event, now, rank), rank)

    def give_up_events(self, stream: str, last: int) -> None:
        self._tell(stream, self.events.skip_to(stream, last))

    def tell_edges(self, kind: str, **fields: object) -> None:
        if self._listeners[sight.LINK]:
            self._tell_rank(packets.text(kind, **fields), sight.LINK)

    def join(self, spectator: Spectator, now: float, seen: Mapping[str, int] | None = None) -> None:
        """With `seen`, the spectator is also sent the events that came after those."""
        time = self._begin_message(now)
        if spectator.json_precision is None:
            for packet in self._standing(spectator, seen):
                spectator.send(packet)
            self._listeners[spectator.rank].add(spectator)
        self._audience.seat(spectator, time)

    def leave(self, spectator: Spectator) -> None:
        self._listeners[spectator.rank].discard(spectator)
        self._audience.unseat(spectator)

    def change_interest(self, spectator: Spectator, interest: Interest, now: float) -> None:
        self._audience.change_interest(spectator, interest, self._begin_message(now))

    def change_rank(self, spectator: Spectator, rank: int, now: float) -> None:
        time = self._begin_message(now)
        had, has = self._listed[spectator.rank], self._listed[rank]
        if spectator.json_precision is None:
            self._listeners[spectator.rank].remove(spectator)
            self._listeners[rank].add(spectator)
            for key in self._facts:
                spectator.send(self._fact(key, rank))
            spectator.send(self._roster(has - had, had - has))
        self._audience.change_rank(spectator, rank, had - has, time)

    def acknowledge(self, spectator: Spectator, time: int, now: float) -> None:
        spectator.acknowledge(time, to_ticks(now))
        if self._audience.can_resume(spectator):
            self._audience.seat(spectator, self._begin_message(now))

    def snapshot(self, spectator: Spectator, seen: Mapping[str, int], now: float) -> list[Packet]:
        """What brings a blank copy of a seated spectator level with it."""
        keyframes = self._audience.keyframes(spectator, self._begin_message(now))
        return [*self._standing(spectator, seen), *([keyframes] if keyframes else [])]

    def tick(self, now: float) -> None:
        """Sends what is new."""
        self.scene.has_news = False
        self._audience.tick(self._begin_message(now))
        if self._waiting_details:
            self._send_details()

    def tidy(self, now: float) -> None:
        """Call a few times a second, whether or not anything is arriving."""
        self.scene.remove_silent(now)
        self.events.expire(now)
        self._details.forget_old(now)

    def _send_details(self) -> None:
        waiting, self._waiting_details = self._waiting_details, {}
        details = []
        for (_, name), packet in waiting.items():
            if (slot := self.scene.slot_of(name)) is not None:
                self._tell_rank(packet, sight.LINK)
                details.append((slot, packet.framed))
        if details:
            self._audience.send_details(details)

    def _standing(self, spectator: Spectator, seen: Mapping[str, int] | None) -> Iterator[Packet]:
        if spectator.rank == sight.LINK and self.knows_secrets:
            yield packets.text("secrets", ranks=self.scene.secrets)
        yield from (self._fact(key, spectator.rank) for key in self._facts)
        if seen is not None:
            yield from self.events.since(seen, spectator.sight, spectator.backstage)
        yield self._roster(self._listed[spectator.rank], ())

    def _begin_message(self, now: float) -> int:
        """A time later than the last message's. The roster goes first, as records refer to it."""
        if self._revision != self.scene.revision:
            self._tell_roster()
        self._time = max(self._time + 1, to_ticks(now))
        return self._time

    def _tell_roster(self) -> None:
        self._revision = self.scene.revision
        new, gone = self.scene.take_roster_change()
        for rank, had in enumerate(self._listed):
            has = self._listed[rank] = self.scene.roster.keys() - self.scene.hidden_from(rank)
            added, removed = (has - had) | (has & new), (had - has) | (had & gone)
            if veiled := (had - has) & self.scene.roster.keys():
                self._audience.forget(rank, veiled)
            if (added or removed) and self._listeners[rank]:
                self._tell_rank(self._roster(added, removed), rank)

    def _roster(self, added: Iterable[int], removed: Iterable[int]) -> Packet:
        entries = [self.scene.roster[slot] for slot in sorted(added)]
        return packets.text("roster", added=entries, removed=sorted(removed))

    def _fact(self, key: str, rank: int) -> Packet:
        value = sight.censored(key, self._facts[key], self.scene.secrets, rank)
        return packets.text("fact", key=key, value=value)

    def _tell_fact(self, key: str) -> None:
        for rank, listeners in enumerate(self._listeners):
            if listeners:
                self._tell_rank(self._fact(key, rank), rank)

    def _tell(self, stream: str, news: Iterable[Packet], least: int = 0) -> None:
        public = not stream.startswith(BACKSTAGE_STREAM)
        for packet in news:
            for listeners in self._listeners[least:]:
                for spectator in listeners:
                    if public or spectator.backstage:
                        spectator.send(packet)

    def _tell_rank(self, packet: Packet, rank: int) -> None:
        for spectator in self._listeners[rank]:
            spectator.send(packet)
