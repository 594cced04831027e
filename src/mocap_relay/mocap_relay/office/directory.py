"""Who is connected to a world, on every gateway."""

import heapq
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mocap_core.errors import MocapError
from mocap_relay.office.requests import Fields
from mocap_relay.tokens import Role

REFRESH_S = 5.0
"""A desk reports each client at least this often, so a lost report is made good."""
MEMBER_SILENCE_S = 3.2 * REFRESH_S
DESK_SILENCE_S = 4.0
MAX_AUDIENCE = 200
_RANKS = {role.value: role.rank for role in Role}


class Member(NamedTuple):
    """A desk's report of one connection."""

    id: str
    name: str
    role: str
    gateway: str
    ping: float
    view: Fields | None
    client: str
    """The same across its reconnections."""
    invitation: str
    """Empty unless it came by a named invitation."""
    invited_as: str
    wish: Fields
    """Its `Presence`."""
    in_audience: bool
    channel: str
    muted: bool
    told: int
    """The revision of its `Person` that the desk has, so that a lost one is sent again."""
    claim: Fields | None = None
    """That `Person`'s, for a relay that has restarted while the client stayed on an edge."""

    @property
    def key(self) -> str:
        """What binds it for as long as we can tell that it is the same."""
        return self.invitation or self.client

    def listed(self, *extra: str) -> Fields:
        return {key: getattr(self, key) for key in ("id", "name", "role", *extra)}


class Directory:
    def __init__(self, on_visit: Callable[[str, Member], None]) -> None:
        self.members: dict[str, Member] = {}
        self._on_visit = on_visit
        self._heard: dict[str, tuple[str, float]] = {}
        self._desks: dict[str, float] = {}

    def member(self, id: str) -> Member:
        if id not in self.members:
            raise MocapError(f"nobody with the id {id[:64]!r} is connected; see relay/spectators")
        return self.members[id]

    def report(self, desk: str, members: Iterable[Member], left: Iterable[str], now: float) -> None:
        self._desks[desk] = now
        for member in members:
            if not {member.role, member.invited_as} <= _RANKS.keys():
                raise ValueError(member)
            old = self.members.get(member.id)
            self.members[member.id], self._heard[member.id] = member, (desk, now)
            if old is None or old.role != member.role:
                self._on_visit("role" if old else "arrived", member)
        for id in left:
            self.drop(id)

    def drop(self, id: str, why: str = "left") -> None:
        if member := self.members.pop(id, None):
            del self._heard[id]
            self._on_visit(why, member)

    def expire(self, now: float) -> None:
        self._desks = {desk: at for desk, at in self._desks.items() if at > now - DESK_SILENCE_S}
        for id, (desk, at) in list(self._heard.items()):
            if desk not in self._desks or at < now - MEMBER_SILENCE_S:
                self.drop(id)

    def in_order(self) -> list[Member]:
        """Operators and performers first, and otherwise in the order in which they came."""
        return sorted(self.members.values(), key=lambda member: -_RANKS[member.role])

    def audience(self) -> Fields:
        shown = heapq.nsmallest(MAX_AUDIENCE, self.members.values(), key=lambda m: m.view is None)
        return {"count": len(self.members), "members": [each.listed("view") for each in shown]}
