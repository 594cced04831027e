"""A world's props and who has them, with no ROS: requests and the time go in."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats, unit
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import ObjectFrame, Origin
from mocap_core.names import unique
from mocap_stage.props.hold import LAPSES_S, REJOINING_S, Hold, Place, throwable
from mocap_stage.props.piece import DRIVEN_S, Piece, start_of
from mocap_stage.props.settings import EVERYONE, KIND, LARGEST_M, NOBODY, SMALLEST_M, Prop
from mocap_stage.roster import Change

HANDS = 2
ACTIONS = ("grab", "release", "group", "ungroup")
FARTHEST_M = 8000.0
"""As for bodies on the wire."""


class Request(NamedTuple):
    """See `mocap_msgs/PropRequest`."""

    person: str
    action: str
    prop: str = ""
    other: str = ""
    performer: bool = False


class Standing(NamedTuple):
    prop: Prop
    holder: str
    group: str


class Table:
    """Times are seconds on any steady clock. What is refused raises a `MocapError`."""

    def __init__(self, props: Sequence[Prop], now_s: float) -> None:
        self.props = {prop.name: prop for prop in props}
        self.pieces: dict[str, Piece] = {}
        """By the name of each member."""
        self._changes: list[Change] = []
        self._now_s = now_s
        self._lay_out(props)

    def ask(self, request: Request, now_s: float) -> None:
        person, action = request.person, request.action
        if action not in ACTIONS:
            raise MocapError(unknown("action", action, ACTIONS))
        if not person:
            raise MocapError("a request needs a person")
        if action == "grab":
            self._grab(request, now_s)
        elif action == "release":
            # With no prop named, they have gone rather than thrown anything.
            for piece in self._held_by(person):
                if not request.prop or piece is self._piece(request.prop):
                    self._release(piece, now_s, thrown=bool(request.prop))
        elif action == "group":
            self._group(request)
        else:
            self._ungroup(request)

    def move(self, person: str, name: str, place: Place, stamp_s: float, now_s: float) -> None:
        """A size of 0 stays as it is. Moves that outrun a grab or trail a release are ignored."""
        piece = self._piece(name)
        if not (piece.hold and piece.hold.person == person):
            return
        length = math.hypot(*place.rotation)
        if not (_is_sound(place) and abs(length - 1) < 0.01):
            raise MocapError(f"{person} moved {name} to a place or a size that is not one")
        place = place._replace(rotation=place.rotation / length)
        piece.hold.move(name, piece.allowed(self.props[name], place), stamp_s, now_s)

    def drive(self, frame: ObjectFrame, now_s: float) -> None:
        """Places those that nobody holds. Members of a group that are not named follow."""
        named: dict[Piece, dict[Prop, Place]] = {}
        refusal = ""
        for row, name in enumerate(frame.ids):
            position, rotation = frame.positions[row].astype(float), frame.rotations[row]
            place = Place(position, unit(rotation.astype(float)), float(frame.sizes[row]))
            if not (piece := self.pieces.get(name)):
                refusal = unknown("prop", name, self.props)
            elif not _is_sound(place):
                refusal = f"{name} is given a place or a size that is not one"
            elif not piece.hold:
                prop = self.props[name]
                size = min(max(place.size or piece.places[prop].size, SMALLEST_M), LARGEST_M)
                named.setdefault(piece, {})[prop] = place._replace(size=size)
                piece.velocity = throwable(frame.velocities[row].astype(float))
        for piece, places in named.items():
            piece.carry(*next(iter(places.items())))
            piece.places |= places
            piece.driven_s = piece.touched_s = now_s
            piece.resting = False
        if refusal:
            raise MocapError(f"source {frame.origin.source!r}: {refusal}")

    def step(self, now_s: float) -> None:
        was_s, self._now_s = self._now_s, now_s
        for piece in dict.fromkeys(self.pieces.values()):
            if not piece.hold:
                if now_s - piece.driven_s > DRIVEN_S:
                    piece.behave(now_s - was_s)
                    self._return_if_due(piece, now_s)
            elif now_s - piece.hold.heard_s >= LAPSES_S:
                self._release(piece, now_s)
            else:
                self._follow(piece, piece.hold.glide(was_s, now_s))
                piece.velocity = piece.hold.velocity(now_s)

    def reset(self) -> None:
        """Takes every prop from its holder, and puts it back as it was declared."""
        for piece in dict.fromkeys(self.pieces.values()):
            self._release(piece, self._now_s)
        self._lay_out(list(self.props.values()))

    def restore(self, places: Mapping[Prop, Place], group: str, holder: str) -> None:
        hold = Hold(holder, self._now_s + REJOINING_S) if holder else None
        self._add(Piece(dict(places), group, hold, touched_s=self._now_s))

    def standings(self) -> Iterator[Standing]:
        for name, prop in self.props.items():
            piece = self.pieces[name]
            yield Standing(prop, piece.hold.person if piece.hold else "", piece.group)

    def place_of(self, name: str) -> Place:
        return self.pieces[name].places[self.props[name]]

    def frame(self, origin: Origin) -> ObjectFrame:
        names = tuple(self.props)
        positions, rotations, sizes = map(np.array, zip(*map(self.place_of, names), strict=True))
        velocities: Floats = np.array([self.pieces[name].velocity for name in names])
        kinds = (KIND,) * len(names)
        return ObjectFrame(origin, names, kinds, sizes, positions, rotations, velocities)

    def take_changes(self) -> list[Change]:
        """The grabs and releases since the last call, in order."""
        changes, self._changes = self._changes, []
        return changes

    def _grab(self, request: Request, now_s: float) -> None:
        piece = self._available(request.prop, request)
        if piece.hold:
            return
        if len(self._held_by(request.person)) >= HANDS:
            raise MocapError(f"{request.person} has both hands full")
        piece.hold, piece.velocity = Hold(request.person, now_s), np.zeros(3)
        self._announce("grab", request.person, piece)

    def _release(self, piece: Piece, now_s: float, thrown: bool = False) -> None:
        if hold := piece.hold:
            self._follow(piece, 1.0)
            piece.velocity = hold.velocity(now_s) if thrown else np.zeros(3)
            piece.hold, piece.touched_s, piece.resting = None, now_s, False
            piece.driven_s = -math.inf
            self._announce("release", hold.person, piece)

    def _group(self, request: Request) -> None:
        piece, other = self._in_hand(request), self._available(request.other, request)
        if other is piece:
            return
        self._follow(piece, 1.0)
        self._follow(other, 1.0)
        if not other.hold:
            self._announce("grab", request.person, other)
        groups = {each.group for each in self.pieces.values()}
        piece.group = piece.group or other.group or unique(request.prop, groups)
        piece.places |= other.places
        self._add(piece)

    def _ungroup(self, request: Request) -> None:
        """The prop that is named stays in the hand, and the others are let go, each alone."""
        piece = self._in_hand(request)
        self._follow(piece, 1.0)
        for prop in [prop for prop in piece.places if prop.name != request.prop]:
            loose = Piece({prop: piece.places.pop(prop)}, touched_s=self._now_s)
            self._add(loose)
            self._announce("release", request.person, loose)
        piece.group, piece.hold = "", Hold(request.person, self._now_s)

    def _follow(self, piece: Piece, fraction: float) -> None:
        if piece.hold and piece.hold.goal:
            name, goal = piece.hold.goal
            place = goal if fraction >= 1 else self.place_of(name).toward(goal, fraction)
            piece.carry(self.props[name], place)

    def _return_if_due(self, piece: Piece, now_s: float) -> None:
        waits = [prop.return_after for prop in piece.places]
        if piece.touched_s is not None and min(waits) and now_s - piece.touched_s >= max(waits):
            self._lay_out(list(piece.places))

    def _lay_out(self, props: Sequence[Prop]) -> None:
        """Those declared in one group are grouped again, if all of them are here."""
        elsewhere = {self.pieces[name].group for name in self.pieces.keys() - _names(props)}
        elsewhere |= {self.props[name].group for name in self.props.keys() - _names(props)}
        groups: dict[str, Piece] = {}
        for prop in props:
            piece = Piece({})
            if prop.group and prop.group not in elsewhere:
                piece = groups.setdefault(prop.group, Piece({}, prop.group))
            piece.places[prop] = start_of(prop)
            self.pieces[prop.name] = piece

    def _add(self, piece: Piece) -> None:
        self.pieces |= {prop.name: piece for prop in piece.places}

    def _piece(self, name: str) -> Piece:
        if name not in self.pieces:
            raise MocapError(unknown("prop", name[:100], self.props))
        return self.pieces[name]

    def _held_by(self, person: str) -> list[Piece]:
        pieces = dict.fromkeys(self.pieces.values())
        return [piece for piece in pieces if piece.hold and piece.hold.person == person]

    def _in_hand(self, request: Request) -> Piece:
        if (piece := self._piece(request.prop)) not in self._held_by(request.person):
            raise MocapError(f"{request.person} does not hold {request.prop}")
        return piece

    def _available(self, name: str, request: Request) -> Piece:
        piece = self._piece(name)
        if piece.hold and piece.hold.person != request.person:
            raise MocapError(f"{piece.hold.person} has {name}")
        for prop in piece.places:
            if prop.held_by == NOBODY or not (prop.held_by == EVERYONE or request.performer):
                raise MocapError(f"{request.person} may not hold {prop.name}")
        return piece

    def _announce(self, kind: str, person: str, piece: Piece) -> None:
        self._changes += [Change(kind, person, {"prop": prop.name}) for prop in piece.places]


def _names(props: Sequence[Prop]) -> set[str]:
    return {prop.name for prop in props}


def _is_sound(place: Place) -> bool:
    """False for a NaN too."""
    return math.hypot(*place.position) < FARTHEST_M and 0 <= place.size < math.inf
