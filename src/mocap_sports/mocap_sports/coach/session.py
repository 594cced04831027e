"""One player's recordings as a list of shots. Everything is in the court's frame."""

import cmath
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_sports import offline
from mocap_sports.arena import ArenaFrame
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.basketball.shooting import finish_calibrating
from mocap_sports.game import GameEvent
from mocap_sports.score import Scoreboard

FREE_THROW = 3.9
"""Metres from the ring at which a ball leaves a player who stands on the line."""
ON_COURT = math.radians(10)
"""Someone whose usual shot is further off the ring than this was recorded without a court."""
_PLAYER = "player"
_PAUSE_S = 5.0


@dataclass(frozen=True, eq=False)
class Shot:
    number: int
    recording: str
    motion: Motion
    time: float
    details: Mapping[str, Any]
    scored: bool
    style: str
    """Of the call, such as "swish" or "rim"."""

    @property
    def error(self) -> float:
        """Metres from the ring's centre at which it came down."""
        return math.hypot(self.details["miss_long"], self.details["miss_left"])


class Session(NamedTuple):
    performers: list[str]
    shots: list[Shot]
    moved: list[str]
    """The recordings whose player was put on the free-throw line."""


def study(
    recordings: Sequence[tuple[str, Sequence[Motion]]],
    settings: BasketballSettings,
    player: str = "",
    in_place: bool = False,
) -> Session:
    """`recordings` are named lists of performers. Those without a shot are left out."""
    centred = replace(settings, position=(0.0, 0.0, 0.0), yaw=0.0, players=())
    placed, moved = [], []
    for name, motions in recordings:
        motions = [_moved(motion, _onto_court(settings)) for motion in _named(motions, player)]
        found = [(each, shots) for each in motions if (shots := _shots(each, centred))]
        if len({motion.performer for motion, _ in found}) > 1:
            names = ", ".join(motion.performer for motion, _ in found)
            raise MocapError(f"{name}: several players shoot; choose one with --player: {names}")
        for motion, shots in found:
            placement = None if in_place else _onto_line(shots)
            placed.append((name, _moved(motion, placement) if placement else motion))
            moved += [name] if placement else []
    if not placed:
        raise MocapError(f"found no shot in {', '.join(name for name, _ in recordings)}")

    # The game calibrates as it goes. Here that comes first, so that all shots are judged alike.
    board = Scoreboard()
    if settings.calibrate:
        together = _joined([motion for _, motion in placed])
        offline.play("basketball", [together], centred, board=board)
        finish_calibrating(board)
    board.tallies.clear()
    judged = replace(centred, calibrate=0)
    taken = [shot for name, motion in placed for shot in _judged(name, motion, judged, board)]
    return Session(list(dict.fromkeys(motion.performer for _, motion in placed)), taken, moved)


def _named(motions: Sequence[Motion], player: str) -> Sequence[Motion]:
    chosen = [motion for motion in motions if player in ("", motion.performer)]
    if not chosen:
        raise MocapError(unknown("player", player, (motion.performer for motion in motions)))
    return chosen


def _moved(motion: Motion, placement: Placement) -> Motion:
    return replace(motion, poses=placement.apply(motion.poses))


def _onto_court(settings: BasketballSettings) -> Placement:
    origin = ArenaFrame(settings.position, settings.yaw).points_in(np.zeros(3))
    return Placement(origin.tolist(), -settings.yaw)


def _shots(motion: Motion, settings: BasketballSettings) -> list[GameEvent]:
    return [each for each in offline.play("basketball", [motion], settings) if each.kind == "shot"]


def _onto_line(shots: Sequence[GameEvent]) -> Placement | None:
    places, ways = (
        np.array([complex(*shot.details[key][:2]) for shot in shots])
        for key in ("position", "velocity")
    )
    if np.median(np.abs(np.angle(-ways * places.conj()))) < ON_COURT:
        return None
    turn = -cmath.phase(np.exp(1j * np.angle(ways)).mean())
    shift = -FREE_THROW - places.mean() * cmath.rect(1, turn)
    return Placement((shift.real, shift.imag, 0), math.degrees(turn))


def _joined(motions: Sequence[Motion]) -> Motion:
    """One after another, each held until its last ball is back, with a cut between them."""
    times, poses, start = [], [], 0.0
    for motion in motions:
        held = motion.duration + np.arange(0.25, _PAUSE_S, 0.25)
        times.append(start + np.concatenate([motion.times, held]))
        poses += [motion.poses[min(i, len(motion.times) - 1)] for i in range(len(times[-1]))]
        start = times[-1][-1] + 1
    return Motion(_PLAYER, np.concatenate(times), Poses.stack(poses))


def _judged(
    name: str, motion: Motion, settings: BasketballSettings, board: Scoreboard
) -> list[Shot]:
    events = offline.play("basketball", [replace(motion, performer=_PLAYER)], settings, board=board)
    calls = {each.details["attempt"]: each for each in events if each.kind in ("basket", "miss")}
    shots = []
    for event in (each for each in events if each.kind == "shot"):
        call = calls.get(number := event.details["attempt"])
        scored, style = (call.kind == "basket", call.details["style"]) if call else (False, "air")
        shots.append(Shot(number, name, motion, event.time, event.details, scored, style))
    return shots
