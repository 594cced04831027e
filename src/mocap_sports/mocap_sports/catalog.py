"""The games there are, by the `type` that a show file gives them."""

from dataclasses import dataclass

from mocap_sports.settings import BasketballSettings, GameSettings


@dataclass(frozen=True)
class GameType:
    settings: type[GameSettings]


GAMES: dict[str, GameType] = {"basketball": GameType(BasketballSettings)}
