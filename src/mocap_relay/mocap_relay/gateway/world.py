"""One world of a gateway: its scene, facts, events and spectators."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from mocap_core import rig
from mocap_relay.gateway import packets
from mocap_relay.gateway.audience import Audience
from mocap_relay.gateway.event_log import EventLog
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.scene import Scene
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.interest import Interest
from mocap_relay.protocol import to_ticks
from mocap_relay.upstream import OwnBody

MAX_FACTS = 256


class World:
    """Feed `scene`, then call `tick`. Every `now` is in seconds on the gateway's clock."""

    def __init__(self, name: str, rate: float = 60.0) -> None:
        self.name = name
        self.scene = Scene(rate)
        self.events = EventLog()
        self.on_own_body: Callable[[str, OwnBody], None] = lambda name, body: None
        """Takes what a performer's client sends up."""
        self._audience = Audience(self.scene)
        self._facts: dict[str, Packet] = {}
        self._listeners: set[Spectator] = set()
        self._time = 0
        self.set_fact("rig", {"name": rig.NAME, "joints": rig.JOINTS, "parents": rig.PARENTS})

    def set_fact(self, key: str, value: object) -> None:
        packet = packets.text("fact", key=key, value=value)
        if self._facts.get(key) != packet and (key in self._facts or len(self._facts) < MAX_FACTS):
            self._facts[key] = packet
            self._tell([packet])

    def add_event(self, event: Mapping[str, Any], now: float) -> None:
        """`event` has the keys of the protocol's event message, except `type`."""
        self._tell(self.events.add(event, now))

    def give_up_events(self, stream: str, last: int) -> None:
        self._tell(self.events.skip_to(stream, last))

    def join(self, spectator: Spectator, now: float, seen: Mapping[str, int] | None = None) -> None:
        """With `seen`, the spectator is also sent the events that came after those."""
        time = self._begin_message(now)
        if spectator.json_precision is None:
            for packet in self._standing(seen):
                spectator.send(packet)
            self._listeners.add(spectator)
        self._audience.seat(spectator, time)

    def leave(self, spectator: Spectator) -> None:
        self._listeners.discard(spectator)
        self._audience.unseat(spectator)

    def change_interest(self, spectator: Spectator, interest: Interest, now: float) -> None:
        self._audience.change_interest(spectator, interest, self._begin_message(now))

    def acknowledge(self, spectator: Spectator, time: int, now: float) -> None:
        spectator.acknowledge(time, to_ticks(now))
        if self._audience.can_resume(spectator):
            self._audience.seat(spectator, self._begin_message(now))

    def snapshot(self, spectator: Spectator, seen: Mapping[str, int], now: float) -> list[Packet]:
        """What brings a blank copy of a seated spectator level with it."""
        keyframes = self._audience.keyframes(spectator, self._begin_message(now))
        return [*self._standing(seen), *([keyframes] if keyframes else [])]

    def tick(self, now: float) -> None:
        """Sends what is new."""
        self.scene.has_news = False
        self._audience.tick(self._begin_message(now))

    def tidy(self, now: float) -> None:
        """Call a few times a second, whether or not anything is arriving."""
        self.scene.remove_silent(now)
        self.events.expire(now)

    def _standing(self, seen: Mapping[str, int] | None) -> Iterator[Packet]:
        yield from self._facts.values()
        if seen is not None:
            yield from self.events.since(seen)
        yield packets.text("roster", added=list(self.scene.roster.values()), removed=[])

    def _begin_message(self, now: float) -> int:
        """A time later than the last message's. The roster goes first, as records refer to it."""
        if change := self.scene.take_roster_change():
            self._tell([packets.text("roster", **change)])
        self._time = max(self._time + 1, to_ticks(now))
        return self._time

    def _tell(self, news: Iterable[Packet]) -> None:
        for packet in news:
            for spectator in self._listeners:
                spectator.send(packet)
