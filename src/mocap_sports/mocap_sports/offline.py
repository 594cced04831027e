"""Games on recordings, without ROS and as fast as they compute."""

import dataclasses
import heapq
import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from mocap_core import takes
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


def stream(path: Path, warn: Callable[[str], None]) -> Iterator[list[Motion]]:
    """As `read`, but a take comes a stretch of time after another, in constant memory."""
    if not takes.is_take(path):
        yield read(path, warn)
        return
    with takes.Take(path) as take:
        yield from takes.motion_chunks(take)
    for warning in take.warnings:
        warn(f"{path}: {warning}")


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
    return play_streams(game, [[motions]], settings, orders, board, stage)


def play_streams(
    game: str,
    streams: Iterable[Iterable[Sequence[Motion]]],
    settings: GameSettings | None = None,
    orders: Sequence[Order] = (),
    board: Scoreboard | None = None,
    stage: Stage | None = None,
) -> list[GameEvent]:
    """As `play`, for what `stream` gives of each recording."""
    kind = catalog.find(game)
    settings = settings or kind.settings()
    board = board or Scoreboard()
    rules = kind.create(settings, board)
    match = Match(rules, settings.players)
    desk = Desk(rules, match, board)
    for order in orders:
        desk.plan(round(order.time * NANOSECONDS), order.command, order.performer)
    events, now_ns = [], 0
    names: dict[str, None] = {}
    for frame in heapq.merge(*(_named_frames(each, names) for each in streams), key=_stamp):
        now_ns = max(now_ns, _stamp(frame))  # A take's stretches overlap by its sources' delays
        for event in match.feed(stage.apply(frame) if stage else frame, now_ns):
            events.append(event)
            if stage and event.kind == RECENTRE:
                stage.ask(event.stamp_ns, json.dumps(event.details))
        events += match.wait(now_ns)  # Those whose recordings have ended leave
    for player in settings.players:
        if player not in names:
            raise MocapError(unknown("player", player, names))
    for order in orders:
        if round(order.time * NANOSECONDS) > now_ns:
            raise MocapError(f"{order.command} at {order.time:g} s is after the recordings end")
    for later_ns in range(now_ns, now_ns + OVERTIME_NS, NANOSECONDS // 10):
        events += match.wait(later_ns)
    return sorted(events, key=lambda event: event.stamp_ns)


def _stamp(frame: BodyFrame) -> int:
    return frame.origin.stamp_ns


def _named_frames(
    chunks: Iterable[Sequence[Motion]], taken: dict[str, None]
) -> Iterator[BodyFrame]:
    """Each performer gets a name that is not yet `taken`, and keeps it."""
    players: dict[tuple[str, int], tuple[str, Iterator[int]]] = {}
    for chunk in chunks:
        pieces, namesakes = [], Counter[str]()
        for piece in chunk:
            namesakes[piece.performer] += 1
            key = piece.performer, namesakes[piece.performer]
            if key not in players:
                taken[name := unique(piece.performer, taken, " ")] = None
                players[key] = name, itertools.count()
            pieces.append(_frames(piece, *players[key]))
        yield from heapq.merge(*pieces, key=_stamp)


def _frames(motion: Motion, name: str, sequence: Iterator[int]) -> Iterator[BodyFrame]:
    for index, time in enumerate(motion.times.tolist()):
        origin = Origin(name, epoch=0, sequence=next(sequence), stamp_ns=round(time * NANOSECONDS))
        yield BodyFrame(origin, ("0",), (name,), motion.poses[index : index + 1])
