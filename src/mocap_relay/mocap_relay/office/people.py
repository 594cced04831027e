"""Who each client is in the shared world: their name, place and avatar."""

import itertools
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mocap_core.frames import AUDIENCE, REPLAYED, is_audience, new_epoch
from mocap_relay.office.directory import Member
from mocap_relay.office.requests import Fields
from mocap_relay.office.seating import Place, Seating
from mocap_relay.presence import one_line
from mocap_relay.protocol import MAX_NAME_LENGTH
from mocap_relay.venue import VenueSettings

REMOTE = "remote/"
"""With a performer's name, the source of the body that they send."""
REMEMBERED = 4096
FEW = 30


@dataclass(eq=False)
class Person:
    member: Member
    given_name: str = ""
    name: str = ""
    """On stage. For a performer it follows their body's."""
    place: Place | None = None
    revision: int = 0
    """Changes with all that their gateway must know, which reports the one that it has."""

    @property
    def body_id(self) -> str:
        """In the audience. It holds through a change of name, and a reconnection."""
        return self.member.client[:12]

    @property
    def claim(self) -> Fields:
        """What they asked for and were given, which they have back if they ask the same again."""
        return {
            "wanted": _wanted_name(self.member).name,
            "name": self.given_name,
            "asked": self.member.wish["place"],
            "place": self.place,
        }


class People:
    def __init__(self, venue: VenueSettings, notice: Callable[[str, str, str], None]) -> None:
        """`notice` takes a client's id, what it is about, and the message."""
        self.seating = Seating(venue)
        self.by_id: dict[str, Person] = {}
        self._capacity, self._notice = venue.capacity, notice
        self._holders: dict[str, Person] = {}
        """By folded name."""
        self._by_client: dict[str, Person | Fields] = {}
        """Of one who has left, the claim, so that they get their name and seat back."""
        self._embodied: set[Person] = set()
        """Those of the audience who have a place."""
        self._cast: list[tuple[str, str, str]] = []
        """The source, given name and name on stage of each performer."""
        self._volunteers: dict[str, str] = {}
        """The roles that those of the audience play, by folded given name."""
        self._reserved: set[str] = set()
        self._news: set[Person] = set()
        self._revisions = itertools.count(new_epoch())

    def meet(self, member: Member) -> bool:
        """Call with each report of a client. Returns whether their wishes or side have changed."""
        person = self.by_id.get(member.id)
        if person is None:
            self._arrive(member)
            return True
        was, person.member = person.member, member
        if member.told != person.revision:
            self._news.add(person)
        if _wanted_name(member) != _wanted_name(was):
            self._name(person)
        if (member.wish["place"], member.in_audience) != (was.wish["place"], was.in_audience):
            self._place(person, person.place if member.wish["place"] == was.wish["place"] else None)
        return (member.wish, member.in_audience) != (was.wish, was.in_audience)

    def leave(self, id: str) -> Person | None:
        if person := self.by_id.pop(id, None):
            self._news.discard(person)
            self._let_go_of_name(person)
            self._vacate(person)
            if self._by_client.get(person.member.client) is person:
                self._by_client[person.member.client] = person.claim
        return person

    def follow_company(self, company: Iterable[Fields]) -> None:
        cast = [(row["source"], row["given_name"], row["name"]) for row in company]
        if cast == self._cast:
            return
        self._cast = cast
        self._volunteers = {given.casefold(): name for s, given, name in cast if s == AUDIENCE}
        self._reserved = {name.casefold() for _, _, name in cast}
        self._reserved |= {given.casefold() for s, given, _ in cast if not is_audience(s)}
        self._reserved -= {given for given, n in self._volunteers.items() if given == n.casefold()}
        for person in self.by_id.values():
            if person.member.in_audience and person.given_name.casefold() in self._reserved:
                self._name(person)
            else:
                self._link(person)

    def name_on_stage(self, given_name: str, source: str) -> str:
        """Of the body with this given name, which is best one whose source starts as `source`."""
        folded, kin = given_name.casefold(), source.partition("/")[0]
        fitting = [row for row in self._cast if row[1].casefold() == folded and row[0] != AUDIENCE]
        if source.startswith(REPLAYED):
            fitting = [row for row in fitting if row[0].startswith(REPLAYED)]
        fitting.sort(key=lambda row: (row[0].partition("/")[0] != kin, "/" in row[0]))
        return fitting[0][2] if fitting else given_name

    def take_news(self) -> dict[str, Fields]:
        """What their gateways do not know yet, by id."""
        news, self._news = self._news, set()
        return {
            person.member.id: {
                "name": person.name,
                "given_name": person.given_name,
                "place": person.place and self.seating.describe(person.place),
                "claim": person.claim,
                "revision": person.revision,
            }
            for person in news
        }

    def _arrive(self, member: Member) -> None:
        before = self._by_client.pop(member.client, None)
        # After a cut, the old connection may seem alive for a minute. It is the one to give way.
        lingering = isinstance(before, Person) and self.leave(before.member.id)
        person = self.by_id[member.id] = self._by_client[member.client] = Person(member)
        if len(self._by_client) > REMEMBERED:
            del self._by_client[next(iter(self._by_client))]
        had = before.claim if isinstance(before, Person) else before or member.claim or person.claim
        self._name(person, had["name"] if had["wanted"] == _wanted_name(member).name else "")
        same_place = had["place"] and had["asked"] == member.wish["place"]
        self._place(person, Place(*had["place"]) if same_place else None)
        if lingering:
            ghost = self.by_id[lingering.member.id] = Person(lingering.member)
            self._name(ghost)

    def _name(self, person: Person, had: str = "") -> None:
        self._let_go_of_name(person)
        wanted, in_audience, owned = _wanted_name(person.member)
        # A whole house may share one named link, and must not each count from 2.
        numbers = itertools.chain(range(2, FEW), itertools.count(max(FEW, len(self._holders))))
        numbered = (f"{wanted[: MAX_NAME_LENGTH - 6].rstrip()} {n}" for n in numbers)
        person.given_name = next(
            name
            for name in itertools.chain([wanted if owned else had or wanted, wanted], numbered)
            if owned or name.casefold() not in self._holders
            if not (in_audience and name.casefold() in self._reserved)
        )
        rival = self._holders.get(person.given_name.casefold())
        self._holders[person.given_name.casefold()] = person
        if rival and not _wanted_name(rival.member).owned:
            self._name(rival)
        self._link(person)
        self._changed(person)

    def _let_go_of_name(self, person: Person) -> None:
        folded = person.given_name.casefold()
        if self._holders.get(folded) is not person:
            return
        del self._holders[folded]
        if person.member.invitation and not person.member.in_audience:
            # It stays with any other of their devices.
            for other in self.by_id.values():
                if other is not person and other.given_name == person.given_name:
                    self._holders[folded] = other

    def _link(self, person: Person) -> None:
        name = person.given_name
        if person.member.in_audience:
            name = self._volunteers.get(name.casefold(), name)
        else:
            name = self.name_on_stage(name, REMOTE)
        if name != person.name:
            person.name = name
            self._changed(person)

    def _place(self, person: Person, had: Place | None) -> None:
        self._vacate(person)
        person.place = None
        if kind := person.member.wish["place"]:
            if person.member.in_audience and len(self._embodied) >= self._capacity:
                full = f"the house is full: it has room for {self._capacity}; you can still watch"
                self._notice(person.member.id, "presence", full)
            else:
                person.place = self.seating.take(kind, had)
                if person.member.in_audience:
                    self._embodied.add(person)
        self._changed(person)

    def _vacate(self, person: Person) -> None:
        self._embodied.discard(person)
        if person.place:
            self.seating.free(person.place)

    def _changed(self, person: Person) -> None:
        person.revision = next(self._revisions)
        self._news.add(person)


class _Wanted(NamedTuple):
    name: str
    in_audience: bool
    owned: bool
    """A name that a performer was given is theirs, on any number of devices."""


def _wanted_name(member: Member) -> _Wanted:
    chosen = member.wish["name"]
    name = (
        one_line(unicodedata.normalize("NFC", chosen or member.name)[:MAX_NAME_LENGTH]) or "guest"
    )
    return _Wanted(name, member.in_audience, not (chosen or member.in_audience))
