"""What a game is: it sees players at a fixed rate, moves its objects and raises events."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings

STEP_NS = NANOSECONDS // 120
STEP_S = STEP_NS / NANOSECONDS

RECENTRE = "recentre"
"""The event that has the stage move a body, since only it can. Its details are the body's `source`
and `id`, a `position` for the hips, and a `yaw` in degrees for the shoulders to face."""

PlayerKey: TypeAlias = tuple[str, str]
"""A body's source and id."""


class Player(NamedTuple):
    """One player at one instant."""

    key: PlayerKey
    name: str
    stamp_ns: int
    pose: Poses
    """(22,) in the world frame."""
    fresh: bool
    """This pose does not follow from the last, as after a loop: forget the player's motion."""


@dataclass(frozen=True)
class GameEvent:
    stamp_ns: int
    kind: str
    performer: str
    details: Mapping[str, Any]
    """Plain values that JSON can hold."""

    @property
    def time(self) -> float:
        """The stamp in seconds. Offline, it counts from the start of the recording."""
        return self.stamp_ns / NANOSECONDS


class GameObject(NamedTuple):
    """Something to draw; see `mocap_msgs/Objects`."""

    id: str
    kind: str
    size: float
    position: Floats
    rotation: Floats
    velocity: Floats


class Game(Protocol):
    """A game has no clock and does no I/O; a `Match` drives it."""

    def step(self) -> Iterable[GameEvent]:
        """Moves everything but the players on by `STEP_S`."""

    def see(self, player: Player) -> Iterable[GameEvent]:
        """Takes a player's next pose, which is `STEP_S` after their last unless it is fresh."""

    def leave(self, key: PlayerKey) -> None:
        """Forgets a player whose frames have stopped."""

    def objects(self, newest: Mapping[PlayerKey, Poses]) -> Iterable[GameObject]:
        """What to draw. `newest` poses may be ahead of the steps: put held things in those."""


@dataclass(frozen=True)
class GameType:
    settings: type[GameSettings]
    create: Callable[[Any, Scoreboard], Game]
    """Takes an instance of `settings`, and the board on which to keep the score."""


C = TypeVar("C", bound=Callable[[Any, Player], str])


def command(method: C) -> C:
    """Marks a game's method as something that an operator can ask for, under the method's name.

    It is called between two steps, once for each player meant, with the last pose that the game
    saw. It returns a few words on what it did, or raises a `MocapError` to refuse. One named
    `reset` is called after those players' scores are cleared, which any game's can be.
    """
    method.is_command = True  # type: ignore[attr-defined]
    return method


def commands_of(game: Game) -> dict[str, Callable[[Player], str]]:
    kind = type(game)
    marked = (name for name in dir(kind) if hasattr(getattr(kind, name), "is_command"))
    return {name: getattr(game, name) for name in marked}


def rounded(values: Any) -> Any:
    """A number or an array as plain floats, to a thousandth, for an event's details."""
    return (np.asarray(values, float).round(3) + 0.0).tolist()
