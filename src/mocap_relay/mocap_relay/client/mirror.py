"""A client's copy of a world, built from the gateway's messages. It does no I/O."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mocap_core.arrays import Bools, Floats
from mocap_core.poses import Poses
from mocap_relay import named, protocol
from mocap_relay.client.playout import Playout
from mocap_relay.codec.decoder import Decoder, Records
from mocap_relay.named import Hands, Named
from mocap_relay.protocol import MAX_SLOTS, PERFORMER, TICKS_PER_SECOND, Kind, Malformed

DETAILS_KEPT_S = 1.5


class Thing(NamedTuple):
    """A ball or a prop."""

    name: str
    kind: str
    size: float
    position: Floats
    rotation: Floats


@dataclass(frozen=True, eq=False)
class Frame:
    """The newest pose of everyone and everything. Times are seconds on the gateway's clock."""

    time: float
    """The newest capture time so far."""
    names: tuple[str, ...]
    poses: Poses
    """(performers, 22), in the order of `names`."""
    times: Floats
    """(performers,) when each pose was captured."""
    fresh: Bools
    """(performers,) which poses are new since the frame before."""
    objects: tuple[Thing, ...]
    audience: frozenset[str]
    """Those of `names` who are of the audience."""
    hands: Mapping[str, Hands]
    faces: Mapping[str, dict[str, float]]
    """By name, with `Interest(details=True)`. A face has the weights that are not 0."""

    @property
    def performers(self) -> dict[str, Poses]:
        return {name: self.poses[row] for row, name in enumerate(self.names)}


@dataclass(frozen=True)
class Event:
    """Something that happened. The kind "missed" reports events that could not be recovered."""

    time: float
    kind: str
    performer: str
    details: dict[str, Any]


class Mirror:
    """With `smooth`, it also keeps the jitter buffers that `sample` reads."""

    def __init__(self, *, smooth: bool = False) -> None:
        self.seen: dict[str, int] | None = None
        """The last event of each stream, to resume from; None before the first welcome."""
        self._smooth = smooth
        self._poses = Poses.lost(0)
        self.begin(None)

    def begin(self, seen: dict[str, int] | None) -> None:
        """Starts afresh, at a welcome that carries this `seen`."""
        self.seen = seen if self.seen is None else self.seen
        self._time = 0.0
        self.facts: dict[str, Any] = {}
        self._roster: dict[int, dict[str, Any]] = {}
        self._decoder = Decoder()
        self._stamps = np.zeros(MAX_SLOTS, np.int64)
        self._playouts: dict[int, Playout] = {}
        self._details: dict[int, dict[str, tuple[float, Any]]] = {Kind.HANDS: {}, Kind.FACE: {}}
        self._audience: set[int] = set()
        self._relist()

    def on_text(self, message: dict[str, Any], now: float) -> Event | None:
        try:
            kind = message.get("type")
            if kind == "fact":
                self.facts[message["key"]] = message["value"]
            elif kind == "roster":
                self._on_roster(message)
            elif kind == "event" and self._is_new(message["stream"], message["sequence"]):
                return Event(*(message[key] for key in ("time", "kind", "performer", "details")))
            elif kind == "visit":
                details = {key: message[key] for key in ("kind", "id", "name", "role", "gateway")}
                return Event(message["time"], kind, "", details)
            elif kind == "missed" and self._is_new(message["stream"], message["last"]):
                return Event(
                    now, "missed", "", {k: message[k] for k in ("stream", "first", "last")}
                )
        except (KeyError, TypeError, ValueError):
            raise Malformed(f"the gateway sent a malformed {kind!r} message") from None
        return None

    def on_state(self, message: bytes, now: float) -> list[Frame]:
        """Usually one frame; more if the message has several records of a slot."""
        records = self._decoder.decode(message)
        return [self._apply(records, rows, now) for rows in self._layers(records)]

    def on_detail(self, message: Named) -> None:
        kind, time, name, content = message
        if kind == Kind.HANDS:
            self._details[kind][name] = time, named.unpack_hands(content)
        else:
            shapes = self.facts.get("shapes") or ()
            self._details[kind][name] = time, named.unpack_face(content, shapes)

    def sample(self, now: float) -> Frame:
        """Everyone and everything, interpolated for drawing at `now`."""
        poses, times = Poses.lost(len(self._poses)), np.zeros(len(self._poses))
        for slot, playout in self._playouts.items():
            _assign(poses, slot, playout.sample(now))
            times[slot] = now - playout.delay
        return self._frame(now, poses, times, times > 0)

    def _is_new(self, stream: str, sequence: int) -> bool:
        seen = self.seen = self.seen or {}
        if sequence <= seen.get(stream, 0):
            return False
        protocol.advance(seen, stream, sequence)
        return True

    def _on_roster(self, message: dict[str, Any]) -> None:
        for slot in message["removed"]:
            if self._roster.pop(slot, None):
                self._decoder.forget(slot)
                self._playouts.pop(slot, None)
                self._stamps[slot] = 0
        for entry in message["added"]:
            slot = range(MAX_SLOTS).index(entry["slot"])
            size = float(entry.get("size", 0))
            self._roster[slot] = {"name": str(entry["name"]), "kind": entry["kind"], "size": size}
            (self._audience.add if entry.get("audience") else self._audience.discard)(slot)
        if (slots := max(self._roster, default=-1) + 1) > len(self._poses):
            old, self._poses = self._poses, Poses.lost(slots)
            _assign(self._poses, slice(len(old)), old)
        self._relist()

    def _relist(self) -> None:
        """Notes who has a pose to show, so that each frame need not work it out."""
        self._listed = np.zeros(MAX_SLOTS, bool)
        self._listed[list(self._roster)] = True
        shown = [(slot, e) for slot, e in sorted(self._roster.items()) if self._stamps[slot]]
        self._bodies = np.array([slot for slot, e in shown if e["kind"] == PERFORMER], int)
        self._names = tuple(e["name"] for _, e in shown if e["kind"] == PERFORMER)
        self._audience_names = frozenset(e["name"] for slot, e in shown if slot in self._audience)
        self._things = [(slot, e) for slot, e in shown if e["kind"] != PERFORMER]

    def _layers(self, records: Records) -> Iterator[Any]:
        """Indices of the records to show, in groups that hold no slot twice."""
        rows = np.flatnonzero(self._listed[records.slots])
        while len(rows := rows[records.stamps[rows] > self._stamps[records.slots[rows]]]):
            yield rows[np.unique(records.slots[rows], return_index=True)[1]]

    def _apply(self, records: Records, rows: Any, now: float) -> Frame:
        slots, poses = records.slots[rows], records.poses[rows]
        anyone_new = not self._stamps[slots].all()
        self._stamps[slots] = records.stamps[rows]
        _assign(self._poses, slots, poses)
        if anyone_new:
            self._relist()
        times = self._stamps[: len(self._poses)] / TICKS_PER_SECOND
        for index, row in enumerate(rows if self._smooth else ()):
            slot, cut, predicted = records.slots[row], records.cuts[row], records.predicted[row]
            playout = self._playouts.setdefault(int(slot), Playout())
            playout.add(times[slot], poses[index], now, cut=cut, predicted=predicted)
        fresh = np.zeros(len(self._poses), bool)
        fresh[slots] = True
        self._time = max(self._time, float(times[slots].max()))
        return self._frame(self._time, self._poses, times, fresh)

    def _frame(self, time: float, poses: Poses, times: Floats, fresh: Bools) -> Frame:
        things = tuple(
            Thing(
                **e, position=poses.positions[at, 0].copy(), rotation=poses.rotations[at, 0].copy()
            )
            for at, e in self._things
        )
        bodies = self._bodies
        of_bodies = self._names, poses[bodies], times[bodies], fresh[bodies]
        hands, faces = (self._recent(kind, time) for kind in (Kind.HANDS, Kind.FACE))
        return Frame(time, *of_bodies, things, self._audience_names, hands, faces)

    def _recent(self, kind: Kind, time: float) -> dict[str, Any]:
        kept = self._details[kind].items()
        self._details[kind] = {n: each for n, each in kept if each[0] > time - DETAILS_KEPT_S}
        return {name: value for name, (_, value) in self._details[kind].items()}


def _assign(target: Poses, index: Any, source: Poses) -> None:
    target.positions[index] = source.positions
    target.rotations[index] = source.rotations
    target.confidences[index] = source.confidences
