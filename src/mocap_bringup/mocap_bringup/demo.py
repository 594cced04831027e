"""The built-in show."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mocap_bringup.clip_cache import cached_clips
from mocap_bringup.layout import Point, Spot, shooting_spot, spots_in_rows
from mocap_bringup.show import Game, Show, Source, World
from mocap_core import settings
from mocap_core.motion import Motion
from mocap_core.motion_files import performer_name, read_motions
from mocap_core.names import unique
from mocap_drivers.bvh.settings import BvhSettings
from mocap_drivers.scripted.settings import ScriptedSettings
from mocap_relay.settings import DEFAULT_WORLD, GatewaySettings
from mocap_sports import offline
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.boxing.settings import BoxingSettings
from mocap_sports.game import GameEvent
from mocap_stage.names import MAX_LENGTH, tidy

ASSIST = 0.9
"""Most shots go in, and some touch the rim."""
BOUT = BoxingSettings(
    players=("Champion", "Challenger"),
    position=(-4.0, 2.2, 0.0),
    round_seconds=48,
    rest_seconds=6,
    rematch=True,
    punch_speed=1.5,  # The scripted boxers only spar
)
BOXERS_APART = 0.84
INFERRED = " (inferred)"
FAVOURITES = ("06_15", "05_02")
"""The downloaded clips that join the scripted performers: a free throw and a dance."""

# The front of the rows of clips, and the way they face: toward the page's first view.
_STAGE_ROWS: tuple[Point, float] = ((1.5, 0.0, 0.0), -25.0)
_COURT_ROWS: tuple[Point, float] = ((1.5, 2.0, 0.0), -90.0)


class _Clip(NamedTuple):
    file: Path
    name: str
    motions: list[Motion]
    shot: GameEvent | None


def demo_show(port: int | str, clips: Sequence[Path] = (), extras: Sequence[Path] = ()) -> Show:
    """`clips` take the place of the scripted performers; `extras` join them, without twins."""
    gateway = settings.load(GatewaySettings, {"port": port})
    sources = [] if clips else list(_scripted(with_room_for_clips=bool(extras)))
    players = [] if clips else ["Shooter"]
    recorded = list(_read(clips or extras))
    for clip, spot in _placed(recorded, shooters=len(players)):
        sources += _sources(clip, spot, with_twin=bool(clips))
        players += [clip.name] if clip.shot else []
    basketball = Game("basketball", BasketballSettings(players=tuple(players), assist=ASSIST))
    games = ([basketball] if players else []) + ([] if clips else [Game("boxing", BOUT)])
    return Show({DEFAULT_WORLD: World(tuple(sources), tuple(games))}, gateway)


def downloaded_favourites() -> list[Path]:
    downloaded = cached_clips()
    return [file for name in FAVOURITES for file in downloaded if performer_name(file) == name]


def _scripted(with_room_for_clips: bool) -> Iterator[Source]:
    def role(name: str, act: str, x: float, y: float, **more: Any) -> Source:
        return Source(
            "scripted", ScriptedSettings(name=name, act=act, position=(x, y, 0.0), **more)
        )

    yield role("Shooter", "shoot", 0.0, 0.0, height=1.88)
    (x, y, _), (first, second) = BOUT.position, BOUT.players
    yield role(first, "box", x - BOXERS_APART / 2, y)
    yield role(second, "box", x + BOXERS_APART / 2, y, yaw=180.0, phase=6.0)
    if not with_room_for_clips:
        yield role("Walker", "walk", 2.6, 3.8, radius=1.6)


def _read(files: Sequence[Path]) -> Iterator[_Clip]:
    names: set[str] = set()
    for file in files:
        motions = read_motions(file)
        # As the stage will show it, or the game would not know its player.
        stem = tidy(performer_name(file))[: MAX_LENGTH - len(INFERRED) - 3].rstrip() or "clip"
        name = stem + unique(stem.casefold(), names, " ")[len(stem.casefold()) :]
        names.add(name.casefold())
        events = offline.play("basketball", motions) if len(motions) == 1 else []
        shot = next((event for event in events if event.kind == "shot"), None)
        yield _Clip(file.absolute(), name, motions, shot)


def _placed(clips: Sequence[_Clip], shooters: int) -> Iterator[tuple[_Clip, Spot]]:
    ring = BasketballSettings().position
    for clip in clips:
        if clip.shot:
            shot = clip.shot.details
            yield clip, shooting_spot(ring, shot["position"], shot["velocity"], shooters)
            shooters += 1
    others = [clip for clip in clips if not clip.shot]
    front, facing = _COURT_ROWS if shooters else _STAGE_ROWS
    spots = spots_in_rows([clip.motions[0].poses for clip in others], front, facing)
    yield from zip(others, spots, strict=True)


def _sources(clip: _Clip, spot: Spot, with_twin: bool) -> Iterator[Source]:
    captured = BvhSettings(
        name=clip.name, file=clip.file, loop=True, sync=True, position=spot.position, yaw=spot.yaw
    )
    if len(clip.motions) > 1:
        # They keep the names that the file gives them, so twins could not be told apart.
        yield Source("bvh", captured)
        return
    yield Source("bvh", dataclasses.replace(captured, performer=clip.name))
    if with_twin:
        name = clip.name + INFERRED
        twin = dataclasses.replace(captured, name=name, performer=name, position=spot.twin)
        yield Source("bvh", dataclasses.replace(twin, publish="trackers"))
