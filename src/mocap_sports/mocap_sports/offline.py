"""Games on recordings, without ROS and as fast as they compute."""

import heapq
from collections.abc import Iterator, Sequence

from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_sports import catalog
from mocap_sports.game import GameEvent
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings

OVERTIME_NS = 10 * NANOSECONDS
"""How long the game goes on after the last frame, so that every ball in flight comes down."""


def play(
    game: str, motions: Sequence[Motion], settings: GameSettings | None = None
) -> list[GameEvent]:
    """The events, in order, of a game in which all the `motions` start together at time 0."""
    kind = catalog.find(game)
    settings = settings or kind.settings()
    names = _distinct([motion.performer for motion in motions])
    for player in settings.players:
        if player not in names:
            raise MocapError(unknown("player", player, names))
    match = Match(kind.create(settings, Scoreboard()), settings.players)
    events, now_ns = [], 0
    for frame in heapq.merge(*map(_frames, names, motions), key=lambda f: f.origin.stamp_ns):
        now_ns = frame.origin.stamp_ns
        events += match.feed(frame, now_ns)
    for later_ns in range(now_ns, now_ns + OVERTIME_NS, NANOSECONDS // 10):
        events += match.wait(later_ns)
    return sorted(events, key=lambda event: event.stamp_ns)


def _distinct(names: Sequence[str]) -> list[str]:
    distinct: list[str] = []
    for name in names:
        numbered = (f"{name} {number}" for number in range(2, len(names) + 2))
        distinct.append(next(each for each in (name, *numbered) if each not in distinct))
    return distinct


def _frames(name: str, motion: Motion) -> Iterator[BodyFrame]:
    for index, time in enumerate(motion.times.tolist()):
        origin = Origin(name, epoch=0, sequence=index, stamp_ns=round(time * NANOSECONDS))
        yield BodyFrame(origin, ("0",), (name,), motion.poses[index : index + 1])
