"""How each performer's stream is doing. A frame costs the same however many bodies it holds."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from mocap_core.frames import NANOSECONDS, Origin
from mocap_stage.roster import GONE_AFTER_S, Group, Key

WINDOW_S = 1.0
REMEMBERED_S = 60.0
"""A lost performer who has no role is listed for so long."""


@dataclass
class Stream:
    """Figures are of the last whole window."""

    given_name: str
    inferred: bool
    heard_s: float
    rate: float = 0.0
    loss: float = 0.0
    latency: float = 0.0


@dataclass
class _Tally:
    frames: int = 0
    latency_ns: int = 0
    heard_s: float = 0.0


@dataclass
class _Numbering:
    """A source numbers its frames, whichever bodies each holds."""

    last: Origin
    sent: int = 1
    received: float = 0.0


class Company:
    def __init__(self) -> None:
        self._streams: dict[Key, Stream] = {}
        self._tallies: dict[Group, _Tally] = {}
        self._numberings: dict[tuple[str, bool], _Numbering] = {}
        self._since_s = 0.0

    def note(self, group: Group, origin: Origin, now_s: float, now_ns: int) -> None:
        tally = self._tallies.get(group) or self._tallies.setdefault(group, _Tally())
        tally.frames += 1
        tally.latency_ns += now_ns - origin.stamp_ns
        tally.heard_s = now_s
        numbering = self._numberings.get((group.source, group.inferred))
        if numbering is None:
            numbering = self._numberings[group.source, group.inferred] = _Numbering(origin)
        step = origin.sequence - numbering.last.sequence
        numbering.sent += step if origin.epoch == numbering.last.epoch and step >= 0 else 1
        numbering.received += 1 / max(origin.parts, 1)
        numbering.last = origin

    def streams(self, now_s: float, is_cast: Callable[[Key], bool]) -> dict[Key, Stream]:
        frames: Counter[Key] = Counter()
        latency_ns: Counter[Key] = Counter()
        # The inferred last, since they replace their sources.
        for group, tally in sorted(self._tallies.items(), key=lambda item: item[0].inferred):
            for id, name in zip(group.ids, group.names, strict=True):
                key = group.source, id
                stream = self._streams.setdefault(key, Stream(name, group.inferred, tally.heard_s))
                if tally.heard_s > stream.heard_s - GONE_AFTER_S * group.inferred:
                    stream.given_name, stream.inferred = name, group.inferred
                    stream.heard_s = max(stream.heard_s, tally.heard_s)
        if (seconds := now_s - self._since_s) < WINDOW_S:
            return self._streams
        for group, tally in self._tallies.items():
            for key in {(group.source, id) for id in group.ids}:
                if self._streams[key].inferred == group.inferred:
                    frames[key] += tally.frames
                    latency_ns[key] += tally.latency_ns
        for key, stream in self._streams.items():
            stream.rate = frames[key] / seconds
            if frames[key]:
                numbering = self._numberings[key[0], stream.inferred]
                stream.loss = max(1 - numbering.received / max(numbering.sent, 1), 0.0)
                stream.latency = latency_ns[key] / frames[key] / NANOSECONDS
        self._streams = {
            key: stream
            for key, stream in self._streams.items()
            if now_s - stream.heard_s < REMEMBERED_S or is_cast(key)
        }
        self._numberings = {
            key: _Numbering(each.last, 0) for key, each in self._numberings.items() if each.received
        }
        self._tallies, self._since_s = {}, now_s
        return self._streams
