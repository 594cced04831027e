"""MVN's datagrams in, frames out."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS, REWIND_NS, BodyFrame, Origin, Stamper
from mocap_drivers.device_clock import DeviceClock
from mocap_drivers.udp import BadPacket, Datagram
from mocap_drivers.xsens import protocol, segments

PATIENCE_NS = NANOSECONDS // 10
"""Samples that are not new are repeats or stragglers. After this long of nothing else, they are
MVN itself, paused or stepping back."""

RELEASE_NS = NANOSECONDS // 2
"""After this long a silence, a sender's source name passes to the next new sender."""

MOST_SENDERS = 16


class _Body(NamedTuple):
    origin: Origin
    id: str
    name: str
    positions: Floats
    rotations: Floats


class Decoder:
    """One port's traffic. A second MVN that sends to it at once becomes the source `<source>-2`."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._streams: list[_Stream] = []

    def decode(self, datagrams: Sequence[Datagram]) -> tuple[list[BodyFrame], list[BadPacket]]:
        """Returns frames, and what was wrong. Characters sampled together share a frame."""
        bodies: dict[Origin, list[_Body]] = defaultdict(list)
        problems = []
        for data, sender, arrival_ns in datagrams:
            try:
                packet = protocol.parse(data)
                if packet and (body := self._stream(sender, arrival_ns).read(packet, arrival_ns)):
                    bodies[body.origin].append(body)
            except BadPacket as problem:
                problems.append(problem)
        for stream in self._streams:
            stream.close_frame()
        return [_frame(together) for together in bodies.values()], problems

    def _stream(self, sender: Hashable, now_ns: int) -> "_Stream":
        streams = self._streams
        for stream in streams:
            if stream.sender == sender:
                return stream
        free = (n for n, each in enumerate(streams) if abs(now_ns - each.heard_ns) > RELEASE_NS)
        slot = next(free, len(streams))
        if slot == MOST_SENDERS:
            raise BadPacket(f"more than {MOST_SENDERS} programs are sending to this port")
        source = f"{self._source}-{slot + 1}" if slot else self._source
        streams[slot : slot + 1] = [_Stream(source, sender)]
        return streams[slot]


@dataclass
class _Character:
    name: str = ""
    clock: DeviceClock = field(default_factory=DeviceClock)
    last: tuple[int, int] | None = None
    """Device time and counter of the last sample that was used."""
    arrival_ns: int = 0


class _Stream:
    """What one MVN sends."""

    def __init__(self, source: str, sender: Hashable) -> None:
        self.sender = sender
        self.heard_ns = 0
        self._stamper = Stamper(source)
        self._parts = protocol.Reassembler()
        self._characters: dict[int, _Character] = defaultdict(_Character)
        self._open: tuple[tuple[int, int], Origin, set[int]] | None = None

    def read(self, packet: protocol.Packet, arrival_ns: int) -> _Body | None:
        self.heard_ns = arrival_ns
        character = self._characters[packet.character]
        if packet.type == protocol.METADATA:  # Its counter and time code are always 0
            character.name = protocol.character_name(packet.payload) or character.name
            return None
        payload = self._parts.add(packet)
        body = protocol.body_segments(packet.type, payload) if payload else None
        sample = packet.time_ns, packet.sample
        if body is None or not self._accept(character, sample, arrival_ns):
            return None
        stamp_ns = character.clock.capture_ns(packet.time_ns, arrival_ns)
        name = character.name or f"{self._stamper.source} {packet.character + 1}"
        origin = self._origin(packet.character, sample, stamp_ns)
        return _Body(origin, str(packet.character), name, *body)

    def close_frame(self) -> None:
        """The next body starts a new frame, even if it belongs to the same sample."""
        self._open = None

    def _accept(self, character: _Character, sample: tuple[int, int], arrival_ns: int) -> bool:
        if character.last is not None:
            step_ns, waited_ns = sample[0] - character.last[0], arrival_ns - character.arrival_ns
            is_recent = 0 <= waited_ns < PATIENCE_NS
            if sample <= character.last and step_ns > -REWIND_NS and is_recent:
                return False
            if step_ns < 0 or step_ns > max(waited_ns, 0) + REWIND_NS:
                self._restart()
            elif step_ns == 0:
                character.clock.reset()
        character.last, character.arrival_ns = sample, arrival_ns
        return True

    def _restart(self) -> None:
        """MVN has restarted, looped or sought, which it does for all its characters at once."""
        self._stamper.restart()
        self.close_frame()
        for character in self._characters.values():
            character.last = None
            character.clock.reset()

    def _origin(self, character: int, sample: tuple[int, int], stamp_ns: int) -> Origin:
        if self._open is None or self._open[0] != sample or character in self._open[2]:
            self._open = sample, self._stamper.next(stamp_ns), set()
        self._open[2].add(character)
        return self._open[1]


def _frame(bodies: list[_Body]) -> BodyFrame:
    origins, ids, names, positions, rotations = zip(*bodies, strict=True)
    poses = segments.to_rig(np.array(positions), np.array(rotations))
    return BodyFrame(origins[0], ids, names, poses)
