"""The last minute of a world's events, for spectators who reconnect."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mocap_relay.gateway import packets
from mocap_relay.gateway.packets import Packet
from mocap_relay.protocol import advance

KEEP_S = 75.0
"""A minute, and the time that it takes a client to notice that it was cut off."""
MAX_BYTES = 8_000_000


class _Entry(NamedTuple):
    arrived: float
    stream: str
    sequence: int
    packet: Packet


class EventLog:
    def __init__(self) -> None:
        self.seen: dict[str, int] = {}
        """The newest sequence of each stream, the most recently active stream last."""
        self._entries: deque[_Entry] = deque()
        self._bytes = 0

    def add(self, event: Mapping[str, Any], now: float) -> list[Packet]:
        """What to tell spectators: nothing for a duplicate, and after a gap, that there was one."""
        stream, sequence = event["stream"], event["sequence"]
        if sequence <= self.seen.get(stream, 0):
            return []
        packet = packets.text("event", **event)
        news = [*self.skip_to(stream, sequence - 1), packet]
        advance(self.seen, stream, sequence)
        self._entries.append(_Entry(now, stream, sequence, packet))
        self._bytes += len(packet.payload)
        self.expire(now)
        return news

    def skip_to(self, stream: str, sequence: int) -> list[Packet]:
        """Gives up on a stream's events up to and including `sequence`."""
        news = _missed(stream, self.seen.get(stream, 0), sequence)
        if news:
            advance(self.seen, stream, sequence)
        return news

    def since(self, seen: Mapping[str, int]) -> Iterator[Packet]:
        """Every event after `seen`, in order, with a report of those that are no longer kept."""
        seen = dict(seen)
        for _, stream, sequence, packet in self._entries:
            if sequence > seen.get(stream, 0):
                yield from _missed(stream, seen.get(stream, 0), sequence - 1)
                yield packet
                seen[stream] = sequence
        for stream, newest in self.seen.items():
            yield from _missed(stream, seen.get(stream, 0), newest)

    def expire(self, now: float) -> None:
        entries = self._entries
        while entries and (entries[0].arrived < now - KEEP_S or self._bytes > MAX_BYTES):
            self._bytes -= len(entries.popleft().packet.payload)


def _missed(stream: str, held: int, last: int) -> list[Packet]:
    return [packets.text("missed", stream=stream, first=held + 1, last=last)] if last > held else []
