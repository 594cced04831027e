"""The relay's side of a shared world: it hears every participant, and says what is passed on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mocap_relay.gateway import sight
from mocap_relay.gateway.media import Parcel
from mocap_relay.gateway.world import World
from mocap_relay.named import Move, Named
from mocap_relay.office import seating
from mocap_relay.office.crowd import Crowd
from mocap_relay.office.directory import Member
from mocap_relay.office.loudest import Loudest
from mocap_relay.office.orders import Orders
from mocap_relay.office.people import People
from mocap_relay.office.requests import Fields
from mocap_relay.office.talk import Talk
from mocap_relay.presence import AUDIENCE, BACKSTAGE, one_line
from mocap_relay.protocol import MAX_NAME_LENGTH, Kind
from mocap_relay.venue import VenueSettings

SPEAKING_FOR_S = 1.0


def _ignore(*_: object) -> None:
    pass


@dataclass
class Outlets:
    """Where the house meets ROS. Nothing said backstage goes there."""

    event: Callable[[str, str, Fields], None] = _ignore
    voice: Callable[[Parcel], None] = _ignore
    prop_request: Callable[[Fields], None] = _ignore
    """It takes the fields of a `mocap_msgs/PropRequest`."""
    prop_move: Callable[[str, Named, Move], None] = _ignore


class House:
    """`tell` reaches every desk of the world."""

    def __init__(self, world: World, venue: VenueSettings, tell: Callable[[Fields], None]) -> None:
        self.outlets = Outlets()
        self.to_edges: Callable[[Parcel], None] = _ignore
        self.people = People(venue, self._notice)
        self.crowd = Crowd(venue.audience_frames)
        self._world, self._venue, self._tell = world, venue, tell
        self._talk = Talk(world, lambda *event: self.outlets.event(*event))
        self._loudest = Loudest(venue.loudest)
        self._spoke: dict[str, float] = {}
        self._handlers: dict[str, str] = {}
        """The name under which each client has asked for props."""
        seats, spawns = self.people.seating.seats, self.people.seating.spawns
        self._fact: Fields = {
            "stage": venue.stage,
            "avatars": [],
            "seats": list(map(seating.to_fields, seats)),
            "spawns": list(map(seating.to_fields, spawns)),
            "pictures": venue.pictures,
        }
        self._dress()

    def obey(self, orders: Orders) -> None:
        self._world.hide_audience(sight.rank_of(orders.audience_seen_by))
        self._describe(
            audience_seen_by=orders.audience_seen_by, audience_muted=orders.audience_muted
        )

    def offer_avatars(self, names: list[str]) -> None:
        if names != self._fact["avatars"]:
            self._describe(avatars=names)
            self._dress()

    def meet(self, members: Iterable[Member]) -> None:
        for member in members:
            changed, avatar = self.people.meet(member), member.wish["avatar"]
            if changed and avatar and avatar not in self._fact["avatars"]:
                missing = f"this show has no avatar {avatar!r}, so you wear the mannequin"
                self._notice(member.id, "avatar", missing)
            if changed and not (member.wish["place"] and member.in_audience):
                self.crowd.remove(self.people.by_id[member.id].body_id)
        self._spread_news()

    def leave(self, id: str) -> None:
        if (person := self.people.leave(id)) and person.place:
            self.crowd.remove(person.body_id)
        # The same person may be back already, on another connection.
        if (name := self._handlers.pop(id, None)) and name not in self._handlers.values():
            self.outlets.prop_request({"person": name, "action": "release"})

    def follow_company(self, company: Iterable[Fields]) -> None:
        self.people.follow_company(company)
        self._spread_news()

    def listed(self, member: Member, now: float) -> Fields:
        """See `mocap_msgs/Spectator`."""
        person = self.people.by_id[member.id]
        return {
            **member.listed("gateway", "ping", "channel", "muted"),
            "stage_name": person.name,
            "place": person.place.kind if person.place else "",
            "speaking": now < self._spoke.get(member.id, 0) + SPEAKING_FOR_S,
        }

    def on_request(self, message: Fields, now: float) -> None:
        """Chat, a reaction, or something to do with a prop."""
        kind, id = message["type"], message["id"]
        if not (person := self.people.by_id.get(id)):
            self._notice(id, kind, "the relay does not know of you yet; try again")
        elif not self._world.knows_secrets:
            self._notice(id, kind, "the stage has not started yet; try again")
        elif kind == "chat":
            if not self._talk.chat(person.name, message["text"], message["channel"], now):
                self._notice(id, kind, "too many are writing at once; try again")
        elif kind == "react":
            self._talk.react(person.name, message["name"], now)
        else:
            self._handlers[id] = person.name
            asked = {key: str(message[key]) for key in ("action", "prop", "other")}
            who = {"person": person.name, "performer": not person.member.in_audience}
            self.outlets.prop_request(who | asked)

    def on_motion(self, id: str, data: bytes, now: float) -> None:
        """The audience's trackers, or a prop's move."""
        person = self.people.by_id.get(id)
        if person and data.startswith(bytes([Kind.MOVE])):
            message = Named.from_bytes(data).clamped(now)
            message = message._replace(name=one_line(message.name[:MAX_NAME_LENGTH]))
            self.outlets.prop_move(person.name, message, Move.from_bytes(message.content))
        elif person and person.place:
            self.crowd.put(person.body_id, person.given_name, data, now)

    def on_media(self, id: str, parcel: Parcel, now: float) -> None:
        # Until the cast has come, anyone may be playing a secret role.
        if self._world.knows_secrets and (person := self.people.by_id.get(id)):
            parcel = parcel._replace(message=parcel.message._replace(name=person.name))
            if self.pass_on(parcel, now) and parcel.message.kind == Kind.VOICE:
                self._spoke[id] = now

    def pass_on(self, parcel: Parcel, now: float) -> bool:
        message = parcel.message
        if message.kind == Kind.PICTURE:
            if not self._venue.pictures:
                return False
        elif parcel.channel == AUDIENCE and not self._loudest.passes(
            message.name, message.content[0], now
        ):
            return False
        elif parcel.channel != BACKSTAGE:
            self.outlets.voice(parcel)
        self._world.media.put(parcel, now)
        self.to_edges(parcel)
        return True

    def tidy(self, now: float) -> None:
        """Call a few times a second."""
        self._talk.tally(now)
        self._loudest.forget_silent(now)
        self._spoke = {id: at for id, at in self._spoke.items() if now < at + SPEAKING_FOR_S}
        self._dress()

    def _spread_news(self) -> None:
        if news := self.people.take_news():
            self._tell({"type": "people", "people": news})

    def _dress(self) -> None:
        """A costume that the show gives to a name goes before its wearer's own choice."""
        offered, people = set(self._fact["avatars"]), self.people.by_id.values()
        chosen = {p.name: avatar for p in people if (avatar := p.member.wish["avatar"]) in offered}
        self._world.scene.dress(chosen | self._venue.avatars)

    def _describe(self, **changes: object) -> None:
        self._fact = self._fact | changes
        self._world.set_fact("venue", self._fact)

    def _notice(self, id: str, about: str, message: str) -> None:
        self._tell({"type": "notice", "id": id, "about": about, "message": message})
