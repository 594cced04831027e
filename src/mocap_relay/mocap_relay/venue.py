"""What a show file's `venue` can set: the stage, avatars, seats and the audience's limits."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mocap_core import settings
from mocap_core.asset_names import check_model
from mocap_core.errors import MocapError, unknown
from mocap_core.settings import setting

Spot = tuple[float, float, float, float]
"""x, y and z of the floor in metres, and the yaw in degrees."""

FIRST_ROW_M = 5.0
ROW_GAP_M = 1.2
SEAT_GAP_M = 0.8


@dataclass(frozen=True, kw_only=True)
class VenueSettings:
    stage: str = setting("", "A glTF file in the asset folder, drawn in place of the bare stage")
    avatars: dict[str, str] = setting({}, "A glTF or VRM file for each name on stage")
    seats: tuple[Spot, ...] = setting((), "Each is [x, y, z, yaw]", low=-1000, high=1000)
    seat_rows: int = setting(0, "Rows of more seats, which face the origin", low=0, high=50)
    seats_per_row: int = setting(10, "In each of those rows", low=1, high=38)
    spawns: tuple[Spot, ...] = setting(
        (), "Where those without a seat appear, each [x, y, z, yaw]", low=-1000, high=1000
    )
    capacity: int = setting(200, "Most of the audience who have bodies", low=0, high=1000)
    audience_frames: float = setting(
        2000.0, "Frames a second that their bodies share; each gets 15 to 30", low=0
    )
    audience_seen_by: str = setting(
        "everyone", "Who sees their bodies", choices=("everyone", "performers", "operators")
    )
    audience_muted: bool = setting(False, "Pass on neither their voices nor their chat")
    loudest: int = setting(5, "Most of their voices passed on at once", low=1, high=16)
    pictures: bool = setting(True, "Let participants show a webcam picture of their face")

    def __post_init__(self) -> None:
        for key, names in (("stage", [self.stage]), ("avatars", self.avatars.values())):
            for name in filter(None, names):
                check_model(key, name)

    def all_seats(self) -> list[Spot]:
        """Those of the rows fill from the front and the middle."""
        seats = list(self.seats)
        across = [n - (self.seats_per_row - 1) / 2 for n in range(self.seats_per_row)]
        for row in range(self.seat_rows):
            radius = FIRST_ROW_M + ROW_GAP_M * row
            for angle in (SEAT_GAP_M * n / radius for n in sorted(across, key=abs)):
                x, y = radius * math.cos(angle), radius * math.sin(angle)
                seats.append((x, y, 0.0, 180 + math.degrees(angle)))
        return seats

    def all_spawns(self) -> list[Spot]:
        """By default one, behind the rows."""
        return list(self.spawns) or [(FIRST_ROW_M + 1 + ROW_GAP_M * self.seat_rows, 0, 0, 180)]

    def to_json(self, world: str) -> str:
        """An item of the relay's `venues` parameter."""
        return json.dumps({"world": world, **settings.as_parameters(self)}, ensure_ascii=False)


def read_venues(texts: Iterable[str], worlds: Sequence[str]) -> dict[str, VenueSettings]:
    venues = {}
    for text in texts:
        try:
            keys: dict[str, Any] = dict(json.loads(text))
            world = str(keys.pop("world", worlds[0])).strip("/")
            if world not in worlds:
                raise MocapError(unknown("world", world, worlds))
            venues[world] = settings.load(VenueSettings, keys)
        except (ValueError, TypeError, MocapError) as error:
            raise MocapError(f'venues: expected such as {{"seat_rows": 3}}: {error}') from None
    return venues
