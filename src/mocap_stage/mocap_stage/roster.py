"""Who is on stage, under which name, and which of their bodies is shown.

A source sends the same ids and names frame after frame. Each such list is a *group*, and all
decisions are made for the group, so a frame costs one look-up however many bodies it holds.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from mocap_core.frames import AUDIENCE, is_audience
from mocap_stage.names import Names, tidy

GONE_AFTER_S = 0.4
"""With the wait for the next `expire`, a departure is known within half a second."""

LONGEST_STEP_S = 0.1
"""A longer gap between calls means that we were not running, not that the sources were silent."""

Key: TypeAlias = tuple[str, str]
"""A body's source and id."""


class AwakeClock:
    """Steady seconds, less our own stalls. Read it more often than `LONGEST_STEP_S`."""

    def __init__(self, steady_s: float) -> None:
        self._last_s, self._awake_s = steady_s, 0.0

    def at(self, steady_s: float) -> float:
        self._awake_s += min(max(steady_s - self._last_s, 0.0), LONGEST_STEP_S)
        self._last_s = steady_s
        return self._awake_s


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
    cast: tuple[int, ...] = ()
    """The rows of those who go on in a role, and so are not among the above."""


class Change(NamedTuple):
    kind: str
    """`join`, `leave`, `rename`, `understudy` or `return`."""
    performer: str
    details: dict[str, str]


@dataclass(eq=False)
class _Performer:
    source: str
    id: str
    wanted: str = ""
    name: str = ""
    """Empty while they play a role."""
    groups: set["_LiveGroup"] = field(default_factory=set)
    inferred: bool = False

    @property
    def rank(self) -> int:
        """A name goes to a performer before the audience, and to that before a replayed one."""
        return 1 if self.source == AUDIENCE else 0 if is_audience(self.source) else 2


@dataclass(eq=False)
class _LiveGroup:
    group: Group
    rows: dict[_Performer, int]
    heard_s: float = 0.0
    shown: Shown | None = None
    """None once something that it depends on has changed."""


class Roster:
    """Times are seconds on an `AwakeClock`.

    `claim` is given a key, a name and `is_live`, and says whether that performer has a role.
    """

    def __init__(
        self,
        announce: Callable[[Change], None],
        claim: Callable[[Key, str, Callable[[Key], bool]], bool],
    ) -> None:
        self._tell, self._claim = announce, claim
        self._names = Names()
        self._performers: dict[Key, _Performer] = {}
        self._groups: dict[Group, _LiveGroup] = {}
        self._guests: dict[str, _Performer] = {}
        """The audience, by the folded names that they may have to give up."""

    def admit(self, group: Group, now_s: float) -> Shown:
        """Notes that a frame of `group` has arrived, and says what to publish of it."""
        live = self._groups.get(group) or self._add(group)
        live.heard_s = now_s
        if live.shown is None:
            live.shown = self._decide(live)
        return live.shown

    def expire(self, now_s: float) -> None:
        """Lets go of whoever has been silent for `GONE_AFTER_S`."""
        cutoff_s = now_s - GONE_AFTER_S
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
                if not performer.name:
                    self._reconsider_all()  # Another may fit their role
                self._leave(performer)

    def recast(self, role_names: Iterable[str]) -> None:
        """Asks again who has a role. Anyone who has a role's name gets another."""
        self._names.reserve(role_names)
        for live in self._groups.values():
            live.shown = self._decide(live)

    def is_live(self, key: Key) -> bool:
        return key in self._performers

    def name_of(self, key: Key) -> str:
        return self._performers[key].name if key in self._performers else ""

    def _reconsider_all(self) -> None:
        for live in self._groups.values():
            live.shown = None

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
        cast = []
        for performer, row in list(rows.items()):
            wanted = group.names[row].strip() or group.source
            if self._claim((performer.source, performer.id), wanted, self.is_live):
                cast.append(rows.pop(performer))
                self._leave(performer)
            else:
                self._name(performer, wanted)
        ids, names = tuple(each.id for each in rows), tuple(each.name for each in rows)
        return Shown(tuple(rows.values()), ids, names, tuple(cast))

    def _prefer(self, performer: _Performer, inferred: bool) -> None:
        if performer.inferred != inferred:
            performer.inferred = inferred
            _reconsider(performer)

    def _name(self, performer: _Performer, wanted: str) -> None:
        was = performer.name
        if was and wanted == performer.wanted and not self._names.is_reserved(was):
            return
        if was:
            self._release_name(performer)
        performer.wanted = wanted
        guest = self._guests.get(tidy(wanted).casefold())
        if guest and guest.rank < performer.rank:
            self._release_name(guest)
            self._take_name(performer)
            self._take_name(guest)
        else:
            self._take_name(performer)

    def _take_name(self, performer: _Performer) -> None:
        was = performer.name
        performer.name = self._names.take((performer.source, performer.id), performer.wanted)
        if is_audience(performer.source):
            self._guests[performer.name.casefold()] = performer
        _reconsider(performer)
        if not was:
            self._announce("join", performer)
        elif was != performer.name:
            self._announce("rename", performer, was=was)

    def _leave(self, performer: _Performer) -> None:
        if performer.name:
            self._release_name(performer)
            self._announce("leave", performer)
            performer.name = ""
            _reconsider(performer)

    def _release_name(self, performer: _Performer) -> None:
        if self._guests.pop(performer.name.casefold(), None):
            self._names.free(performer.name)  # The gateway, not we, gives them theirs again
        else:
            self._names.release((performer.source, performer.id), performer.wanted, performer.name)

    def _announce(self, kind: str, performer: _Performer, **more: str) -> None:
        details = {"source": performer.source, "id": performer.id, **more}
        self._tell(Change(kind, performer.name, details))


def _reconsider(performer: _Performer) -> None:
    for live in performer.groups:
        live.shown = None
