"""Who and what is in a world now: their slots, and their poses on the gateway's clock."""

import heapq
import logging
from collections.abc import Container, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Ints
from mocap_core.frames import (
    AUDIENCE,
    NANOSECONDS,
    REWIND_NS,
    BodyFrame,
    ObjectFrame,
    Origin,
    is_audience,
    new_epoch,
)
from mocap_core.poses import Poses
from mocap_core.timeline import MAX_LATENCY_S, Timeline
from mocap_relay.codec.history import History
from mocap_relay.gateway.sight import Secrets
from mocap_relay.protocol import MAX_NAME_LENGTH, PERFORMER, to_ticks

MAX_OCCUPANTS = 2048
GONE_AFTER_S = 1.0

Entry = dict[str, Any]
"""A slot's line in the roster."""

_log = logging.getLogger(__name__)


@dataclass
class _Source:
    last: Origin
    timeline: Timeline
    epoch: int
    """Changes with the source's own, and also when a looping bag rewinds it."""
    arrived: float = 0.0


class Scene:
    def __init__(self, rate: float) -> None:
        self.history = History(rate, MAX_OCCUPANTS)
        self.roster: dict[int, Entry] = {}
        self.revision = 0
        """Grows with each change to the roster or the secrets."""
        self.secrets: Secrets = {}
        self.has_news = False
        """Set by each new sample, for the owner to clear."""
        self._slots: dict[Hashable, int] = {}
        self._free = list(range(MAX_OCCUPANTS))
        self._arrived = np.zeros(MAX_OCCUPANTS)
        self._sources: dict[Hashable, _Source] = {}
        self._groups: dict[Hashable, Ints] = {}
        self._added: set[int] = set()
        self._removed: set[int] = set()
        self._warned_full = False
        self._avatars: Mapping[str, str] = {}
        self._by_name: dict[str, int] | None = None

    def put_bodies(self, frame: BodyFrame, now: float) -> None:
        if frame.rig == rig.NAME:
            entries = (self._entry(frame.origin, name[:MAX_NAME_LENGTH]) for name in frame.names)
            self._put(frame.origin, frame.ids, frame.names, entries, frame.poses, now)

    def put_objects(self, frame: ObjectFrame, now: float) -> None:
        sizes = tuple(round(float(size), 3) for size in frame.sizes)
        entries = (
            {"name": id[:MAX_NAME_LENGTH], "kind": _object_kind(kind), "size": size}
            for id, kind, size in zip(frame.ids, frame.kinds, sizes, strict=True)
        )
        poses = Poses(frame.positions[:, None], frame.rotations[:, None], frame.sizes[:, None])
        self._put(frame.origin, frame.ids, (frame.kinds, sizes), entries, poses, now)

    def dress(self, avatars: Mapping[str, str]) -> None:
        """By name. It shows in the roster with their next frames."""
        if avatars != self._avatars:
            self._avatars = avatars
            self._groups.clear()

    def name_of(self, source: str, id: str) -> str:
        """Empty if that body is not here."""
        slot = self._slots.get(((source, id), False))
        return "" if slot is None else str(self.roster[slot]["name"])

    def slot_of(self, name: str) -> int | None:
        if self._by_name is None:
            self._by_name = {e["name"]: s for s, e in self.roster.items() if e["kind"] == PERFORMER}
        return self._by_name.get(name)

    def shows(self, name: str, rank: int) -> bool:
        """Whether there is such a performer, and this rank may see them."""
        if (slot := self.slot_of(name)) is None:
            return False
        keys = (name, AUDIENCE) if self.roster[slot].get("audience") else (name,)
        return all(self.secrets.get(key, 0) <= rank for key in keys)

    def capture_time(self, origin: Origin, now: float) -> float:
        """On the gateway's clock, of something that goes with a source's bodies."""
        source = self._sources.get((origin.source, rig.COUNT))
        offset = (source and source.timeline.offset) or 0.0
        return min(max(origin.stamp_ns / NANOSECONDS + offset, now - MAX_LATENCY_S), now)

    def admit(self, key: Hashable, entry: Entry) -> int:
        """The slot of `key`, which is given one if need be; -1 if there is none left."""
        rigid = entry["kind"] != PERFORMER
        slot = self._slots.get((key, rigid))
        if slot is None:
            if not self._free:
                if not self._warned_full:
                    _log.warning("a world holds at most %d performers and objects", MAX_OCCUPANTS)
                self._warned_full = True
                return -1
            slot = self._slots[key, rigid] = heapq.heappop(self._free)
            self.history.open(slot, rigid=rigid)
        entry = {**entry, "slot": slot}
        if self.roster.get(slot) != entry:
            self.roster[slot] = entry
            self._added.add(slot)
            self._roster_changed()
        return slot

    def record(self, slots: Ints, stamps: Ints, epochs: Ints, poses: Poses, now: float) -> None:
        """Adds a pose for each admitted slot; see `History.add`."""
        if slots.min(initial=0) < 0:
            kept = slots >= 0
            slots, stamps, epochs, poses = slots[kept], stamps[kept], epochs[kept], poses[kept]
        self._arrived[slots] = now
        if self.history.add(slots, stamps, epochs, poses):
            self.has_news = True

    def slots_other_than(self, names: Container[str] | None) -> list[int]:
        """The slots of the performers who are not named. None names everyone."""
        if names is None:
            return []
        listed = self.roster.items()
        return [slot for slot, e in listed if e["kind"] == PERFORMER and e["name"] not in names]

    def hidden_from(self, rank: int) -> list[int]:
        """The slots that this rank may not see."""
        names = {name for name, least in self.secrets.items() if least > rank}
        listed = self.roster.items() if names else ()
        return [slot for slot, entry in listed if _gives_away(entry, names)]

    def keep_secret(self, secrets: Secrets) -> None:
        self.secrets = secrets
        self.revision += 1

    def remove_silent(self, now: float) -> None:
        silent = self._arrived < now - GONE_AFTER_S
        self.remove(slot for slot in self.roster if silent[slot])
        self._sources = {k: s for k, s in self._sources.items() if s.arrived > now - GONE_AFTER_S}

    def remove_body(self, source: str, id: str) -> None:
        slot = self._slots.get(((source, id), False))
        self.remove([] if slot is None else [slot])

    def remove(self, slots: Iterable[int]) -> None:
        gone = set(slots)
        if not gone:
            return
        self._slots = {key: slot for key, slot in self._slots.items() if slot not in gone}
        for slot in gone:
            del self.roster[slot]
            self.history.close(slot)
            heapq.heappush(self._free, slot)
        self._added -= gone
        self._removed |= gone
        self._roster_changed()

    def take_roster_change(self) -> tuple[set[int], set[int]]:
        """The slots that were added or renamed, and those removed, since the last call."""
        change = self._added, self._removed
        self._added, self._removed = set(), set()
        return change

    def _entry(self, origin: Origin, name: str) -> Entry:
        extras = {"audience": is_audience(origin.source), "avatar": self._avatars.get(name)}
        return {"name": name, "kind": PERFORMER} | {k: v for k, v in extras.items() if v}

    def _roster_changed(self) -> None:
        self._by_name = None
        self.revision += 1
        self._groups.clear()

    def _put(
        self,
        origin: Origin,
        ids: tuple[str, ...],
        labels: Hashable,
        entries: Iterable[Entry],
        poses: Poses,
        now: float,
    ) -> None:
        # A source nearly always sends the same bodies as last time, so look them up together.
        group = (origin.source, ids, labels)
        slots = self._groups.get(group)
        if slots is None:
            if len(self._groups) > MAX_OCCUPANTS:
                self._groups.clear()
            pairs = zip(ids, entries, strict=True)
            slots = np.array([self.admit((origin.source, id), e) for id, e in pairs], np.int64)
            self._groups[group] = slots
        # Bodies and objects may share a source's name without sharing its epoch.
        source = self._follow((origin.source, poses.positions.shape[1]), origin, now)
        stamp = to_ticks(source.timeline.map(origin.stamp_ns / NANOSECONDS, now))
        self.record(slots, np.full(len(ids), stamp), np.full(len(ids), source.epoch), poses, now)

    def _follow(self, key: Hashable, origin: Origin, now: float) -> _Source:
        source = self._sources.get(key)
        if (
            source is None
            or origin.epoch != source.last.epoch
            or origin.stamp_ns < source.last.stamp_ns - REWIND_NS
        ):
            source = self._sources[key] = _Source(origin, Timeline(), new_epoch())
        source.last, source.arrived = origin, now
        return source


def _gives_away(entry: Entry, names: set[str]) -> bool:
    if entry["kind"] == PERFORMER:
        return entry["name"] in names or ("audience" in entry and AUDIENCE in names)
    # A player's own ball has their source and id for its name, and a role's id is its name.
    return any(f"/{name}/" in f"{entry['name']}/" for name in names)


def _object_kind(kind: str) -> str:
    return "object" if kind in ("", PERFORMER) else kind[:MAX_NAME_LENGTH]
