"""Giving out seats and spawn points."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from mocap_relay.office.requests import Fields
from mocap_relay.presence import SEAT, SPAWN
from mocap_relay.venue import Spot, VenueSettings

ELBOW_ROOM_M = 0.55
"""Sets how far apart those at one spawn point stand: about a metre."""
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


class Place(NamedTuple):
    kind: str
    number: int


def to_fields(spot: Spot) -> Fields:
    yaw = math.remainder(math.radians(spot[3]), math.tau)
    return {"position": [round(metres, 3) for metres in spot[:3]], "yaw": round(yaw, 4)}


class Seating:
    def __init__(self, venue: VenueSettings) -> None:
        self.seats, self.spawns = venue.all_seats(), venue.all_spawns()
        self._taken: set[Place] = set()

    def take(self, kind: str, had: Place | None = None) -> Place:
        """The place that they `had` if it is still there, or else the first that is free."""
        again = [had] if had and (had.kind == SPAWN or had.number < len(self.seats)) else []
        place = next(p for p in itertools.chain(again, self._places(kind)) if p not in self._taken)
        self._taken.add(place)
        return place

    def free(self, place: Place) -> None:
        self._taken.discard(place)

    def describe(self, place: Place) -> Fields:
        if place.kind == SEAT:
            return {**to_fields(self.seats[place.number]), "seated": True}
        # Around each point, as a sunflower's seeds lie.
        turn, point = divmod(place.number, len(self.spawns))
        x, y, z, yaw = self.spawns[point]
        radius, angle = ELBOW_ROOM_M * math.sqrt(turn + 2 * bool(turn)), GOLDEN_ANGLE * turn
        spot = x + radius * math.cos(angle), y + radius * math.sin(angle), z, yaw
        return {**to_fields(spot), "seated": False}

    def _places(self, kind: str) -> Iterator[Place]:
        yield from (Place(SEAT, n) for n in range(len(self.seats) if kind == SEAT else 0))
        yield from (Place(SPAWN, n) for n in itertools.count())
