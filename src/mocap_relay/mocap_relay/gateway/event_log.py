"""The last minute of a world's events, for spectators who reconnect."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mocap_relay.gateway import packets, sight
from mocap_relay.gateway.packets import Packet
from mocap_relay.protocol import advance

KEEP_S = 75.0
"""A minute, and the time that it takes a client to notice that it was cut off."""
MAX_BYTES = 8_000_000
BACKSTAGE_STREAM = "backstage#"
"""How the names of the streams start that are only for those backstage."""


class _Entry(NamedTuple):
    arrived: float
    stream: str
    sequence: int
    packet: Packet
    before: list[int]
    """For each rank, the last sequence before this one that it was due."""
    rank: int


class EventLog:
    def __init__(self) -> None:
        self._due: list[dict[str, int]] = [{} for _ in sight.RANKS]
        """By rank. Nobody is told that they missed an event which was not for them."""
        self.seen = self._due[-1]
        """The newest sequence of each stream, the most recently active stream last."""
        self._entries: deque[_Entry] = deque()
        self._bytes = 0

    def add(self, event: Mapping[str, Any], now: float, rank: int = 0) -> list[Packet]:
        """What to tell those of `rank` and above: nothing for a duplicate."""
        stream, sequence = event["stream"], event["sequence"]
        if sequence <= self.seen.get(stream, 0):
            return []
        packet = packets.text("event", **event)
        before = [due.get(stream, 0) for due in self._due]
        for due in self._due[rank:]:
            advance(due, stream, sequence)
        self._entries.append(_Entry(now, stream, sequence, packet, before, rank))
        self._bytes += len(packet.payload)
        self.expire(now)
        return [packet]

    def skip_to(self, stream: str, sequence: int) -> list[Packet]:
        """Gives up on a stream's events up to and including `sequence`."""
        news = _missed(stream, self.seen.get(stream, 0), sequence)
        for due in self._due if news else ():
            advance(due, stream, sequence)
        return news

    def since(
        self, seen: Mapping[str, int], rank: int = 0, backstage: bool = False
    ) -> Iterator[Packet]:
        """Every event after `seen`, in order, with a report of those that are no longer kept."""
        seen = dict(seen)
        if not backstage:
            seen |= {s: last for s, last in self.seen.items() if s.startswith(BACKSTAGE_STREAM)}
        for _, stream, sequence, packet, before, least in self._entries:
            if least <= rank and sequence > seen.get(stream, 0):
                yield from _missed(stream, seen.get(stream, 0), before[rank])
                yield packet
                seen[stream] = sequence
        for stream, newest in self._due[rank].items():
            if stream in self.seen:
                yield from _missed(stream, seen.get(stream, 0), newest)

    def expire(self, now: float) -> None:
        entries = self._entries
        while entries and (entries[0].arrived < now - KEEP_S or self._bytes > MAX_BYTES):
            self._bytes -= len(entries.popleft().packet.payload)


def _missed(stream: str, held: int, last: int) -> list[Packet]:
    return [packets.text("missed", stream=stream, first=held + 1, last=last)] if last > held else []
