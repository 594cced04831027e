"""Games on recordings, without ROS and as fast as they compute."""

import dataclasses
import heapq
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.motion_files import read_recording
from mocap_core.names import unique
from mocap_sports import catalog
from mocap_sports.desk import Desk
from mocap_sports.game import RECENTRE, GameEvent
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings

OVERTIME_NS = 10 * NANOSECONDS
"""How long the game goes on after the last frame, so that every ball in flight comes down."""


class Order(NamedTuple):
    """A command, as an operator would give it `time` seconds into a live game."""

    time: float
    command: str
    performer: str = ""


class Stage(Protocol):
    """What moves bodies when a game asks: `mocap_stage.recentring.Recentring`."""

    def ask(self, stamp_ns: int, details: str) -> None: ...

    def apply(self, frame: BodyFrame) -> BodyFrame: ...


def read(path: Path, warn: Callable[[str], None] = lambda warning: None) -> list[Motion]:
    """A file's motions, timed from its first frame, even if that is a T-pose which is left out."""
    recording = read_recording(path)
    for warning in recording.warnings:
        warn(f"{path}: {warning}")
    motions = recording.motions
    for index, findings in enumerate(recording.findings):
        times = motions[index].times
        lead_s = int(findings.settings["skip_frames"]) * times[:2][-1]
        motions[index] = dataclasses.replace(motions[index], times=times + lead_s)
    return motions


def play(
    game: str,
    motions: Sequence[Motion],
    settings: GameSettings | None = None,
    orders: Sequence[Order] = (),
    board: Scoreboard | None = None,
    stage: Stage | None = None,
) -> list[GameEvent]:
    """The events, in order, of a game in which all the `motions` share one clock.

    A `board` brings what the game remembers from before, and is left with the final score.
    Without a `stage`, everyone stays where they were recorded.
    """
    kind = catalog.find(game)
    settings = settings or kind.settings()
    names = _distinct([motion.performer for motion in motions])
    for player in settings.players:
        if player not in names:
            raise MocapError(unknown("player", player, names))
    board = board or Scoreboard()
    rules = kind.create(settings, board)
    match = Match(rules, settings.players)
    desk = Desk(rules, match, board)
    for order in orders:
        if order.time > max(motion.duration for motion in motions):
            raise MocapError(f"{order.command} at {order.time:g} s is after the recordings end")
        desk.plan(round(order.time * NANOSECONDS), order.command, order.performer)
    events, now_ns = [], 0
    for frame in heapq.merge(*map(_frames, names, motions), key=lambda f: f.origin.stamp_ns):
        now_ns = frame.origin.stamp_ns
        for event in match.feed(stage.apply(frame) if stage else frame, now_ns):
            events.append(event)
            if stage and event.kind == RECENTRE:
                stage.ask(event.stamp_ns, json.dumps(event.details))
        events += match.wait(now_ns)  # Those whose recordings have ended leave
    for later_ns in range(now_ns, now_ns + OVERTIME_NS, NANOSECONDS // 10):
        events += match.wait(later_ns)
    return sorted(events, key=lambda event: event.stamp_ns)


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: list[str] = []
    for name in names:
        distinct.append(unique(name, distinct, " "))
    return distinct


def _frames(name: str, motion: Motion) -> Iterator[BodyFrame]:
    for index, time in enumerate(motion.times.tolist()):
        origin = Origin(name, epoch=0, sequence=index, stamp_ns=round(time * NANOSECONDS))
        yield BodyFrame(origin, ("0",), (name,), motion.poses[index : index + 1])
