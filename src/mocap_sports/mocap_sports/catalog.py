"""The games there are, by the `type` that a show file gives them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mocap_core.errors import MocapError, unknown
from mocap_sports.basketball.game import Basketball
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.game import Game
from mocap_sports.score import Scoreboard
from mocap_sports.settings import GameSettings


@dataclass(frozen=True)
class GameType:
    settings: type[GameSettings]
    create: Callable[[Any, Scoreboard], Game]
    """Takes an instance of `settings`, and the board on which to keep the score."""


GAMES: dict[str, GameType] = {"basketball": GameType(BasketballSettings, Basketball)}


def find(game: str) -> GameType:
    if game not in GAMES:
        raise MocapError(unknown("game", game, GAMES))
    return GAMES[game]
