"""The games there are, by the `type` that a show file gives them."""

import re
from collections.abc import Iterator, Mapping
from importlib import metadata

from mocap_core.errors import MocapError, unknown
from mocap_sports.basketball.game import Basketball
from mocap_sports.basketball.settings import BasketballSettings
from mocap_sports.boxing.game import BOXING
from mocap_sports.football import FOOTBALL
from mocap_sports.game import GameType
from mocap_sports.settings import GameSettings

GROUP = "mocap_sports.games"
"""The entry points by which other packages add games. Each names a `GameType`."""

_OWN = {
    "basketball": GameType(BasketballSettings, Basketball),
    "boxing": BOXING,
    "football": FOOTBALL,
}
_NODE_NAME = re.compile(r"(?!(relay|stage|body)$)[a-z](_?[a-z0-9])*")


def find(game: str) -> GameType:
    """Another package's game is imported only here, so a broken one spoils no other show."""
    if game in _OWN:
        return _OWN[game]
    offers = sorted(metadata.entry_points(group=GROUP, name=game), key=lambda each: each.value)
    if not offers:
        raise MocapError(unknown("game", game, names()))
    if len({each.value for each in offers}) > 1:
        both = " and ".join(each.value for each in offers)
        raise MocapError(f"{both} are both the game {game!r}; uninstall or rename one")
    where = f"the game {game!r} ({offers[0].value})"
    if not _NODE_NAME.fullmatch(game):
        raise MocapError(
            f"{where} needs another name, which its node will have: small letters, digits and "
            "underscores, and not relay, stage or body"
        )
    try:
        found = offers[0].load()
    except Exception as error:
        raise MocapError(f"cannot load {where}: {error!r}") from None
    if not isinstance(found, GameType):
        raise MocapError(f"{where} is not a mocap_sports.game.GameType")
    return found


def names() -> list[str]:
    others = {each.name for each in metadata.entry_points(group=GROUP)}
    return [*_OWN, *sorted(others - set(_OWN))]


class _Settings(Mapping[str, type[GameSettings]]):
    def __getitem__(self, game: str) -> type[GameSettings]:
        if game not in self:
            raise KeyError(game)
        return find(game).settings

    def __contains__(self, game: object) -> bool:
        return game in _OWN or game in names()

    def __iter__(self) -> Iterator[str]:
        return iter(names())

    def __len__(self) -> int:
        return len(names())


SETTINGS = _Settings()
"""Each game's dataclass, which is loaded when it is asked for."""
