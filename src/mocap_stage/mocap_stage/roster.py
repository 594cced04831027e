"""Who is on stage, under which name, and which of their bodies is shown.

A source sends the same ids and names frame after frame. Each such list is a *group*, and all
decisions are made for the group, so a frame costs one look-up however many bodies it holds.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from mocap_stage.names import Names

GONE_AFTER_S = 0.4
"""With the wait for the next `expire`, a departure is known within half a second."""

LONGEST_STEP_S = 0.1
"""A longer gap between calls means that we were not running, not that the sources were silent."""


class Group(NamedTuple):
    """What a message says about whose bodies it holds."""

    source: str
    ids: tuple[str, ...]
    names: tuple[str, ...]
    inferred: bool = False


class Shown(NamedTuple):
    """The bodies of a group that go on stage."""

    rows: tuple[int, ...]
    ids: tuple[str, ...]
    names: tuple[str, ...]


class Change(NamedTuple):
    kind: str
    """`join`, `leave` or `rename`."""
    performer: str
    details: dict[str, str]


@dataclass(eq=False)
class _Performer:
    source: str
    id: str
    wanted: str = ""
    name: str = ""
    groups: set["_LiveGroup"] = field(default_factory=set)
    inferred: bool = False


@dataclass(eq=False)
class _LiveGroup:
    group: Group
    rows: dict[_Performer, int]
    heard_s: float = 0.0
    shown: Shown | None = None
    """None once something that it depends on has changed."""


class Roster:
    """Times are seconds on a steady clock. Call `expire` more often than `LONGEST_STEP_S`."""

    def __init__(self) -> None:
        self._names = Names()
        self._performers: dict[tuple[str, str], _Performer] = {}
        self._groups: dict[Group, _LiveGroup] = {}
        self._changes: list[Change] = []
        self._last_call_s = 0.0
        self._awake_s = 0.0

    def admit(self, group: Group, now_s: float) -> Shown:
        """Notes that a frame of `group` has arrived, and says what to publish of it."""
        live = self._groups.get(group) or self._add(group)
        live.heard_s = self._advance(now_s)
        if live.shown is None:
            live.shown = self._decide(live)
        return live.shown

    def expire(self, now_s: float) -> None:
        """Lets go of whoever has been silent for `GONE_AFTER_S`."""
        cutoff_s = self._advance(now_s) - GONE_AFTER_S
        affected: dict[_Performer, int] = {}
        for live in [live for live in self._groups.values() if live.heard_s <= cutoff_s]:
            del self._groups[live.group]
            affected |= live.rows
            for performer in live.rows:
                performer.groups.remove(live)
        for performer in affected:
            if performer.groups:
                self._prefer(performer, any(live.group.inferred for live in performer.groups))
            else:
                del self._performers[performer.source, performer.id]
                self._release_name(performer)
                self._announce("leave", performer)

    def take_changes(self) -> list[Change]:
        """What has happened since the last call, in order."""
        changes, self._changes = self._changes, []
        return changes

    def _advance(self, now_s: float) -> float:
        self._awake_s += min(max(now_s - self._last_call_s, 0.0), LONGEST_STEP_S)
        self._last_call_s = now_s
        return self._awake_s

    def _add(self, group: Group) -> _LiveGroup:
        live = self._groups[group] = _LiveGroup(group, {})
        for row, id in enumerate(group.ids):
            performer = self._performers.setdefault(
                (group.source, id), _Performer(group.source, id)
            )
            live.rows.setdefault(performer, row)  # Of bodies that share an id, the first counts
            performer.groups.add(live)
            self._prefer(performer, performer.inferred or group.inferred)
        return live

    def _decide(self, live: _LiveGroup) -> Shown:
        group = live.group
        rows = {each: row for each, row in live.rows.items() if each.inferred == group.inferred}
        for performer, row in rows.items():
            self._name(performer, group.names[row].strip() or group.source)
        return Shown(
            tuple(rows.values()), tuple(each.id for each in rows), tuple(each.name for each in rows)
        )

    def _prefer(self, performer: _Performer, inferred: bool) -> None:
        if performer.inferred != inferred:
            performer.inferred = inferred
            _reconsider(performer)

    def _name(self, performer: _Performer, wanted: str) -> None:
        was = performer.name
        if was and wanted == performer.wanted:
            return
        if was:
            self._release_name(performer)
        performer.wanted = wanted
        performer.name = self._names.take((performer.source, performer.id), wanted)
        _reconsider(performer)
        if not was:
            self._announce("join", performer)
        elif was != performer.name:
            self._announce("rename", performer, was=was)

    def _release_name(self, performer: _Performer) -> None:
        self._names.release((performer.source, performer.id), performer.wanted, performer.name)

    def _announce(self, kind: str, performer: _Performer, **more: str) -> None:
        details = {"source": performer.source, "id": performer.id, **more}
        self._changes.append(Change(kind, performer.name, details))


def _reconsider(performer: _Performer) -> None:
    for live in performer.groups:
        live.shown = None
