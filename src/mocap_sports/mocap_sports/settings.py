"""What a show file or a ROS parameter can set."""

from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import setting


@dataclass(frozen=True, kw_only=True)
class NodeSettings:
    """The node's own parameters. It declares those of its game beside them."""

    game: str = setting("basketball", "which game to run")
    state_file: Path | None = setting(
        None, "where the score is kept, so that it survives a restart; empty keeps it nowhere"
    )


@dataclass(frozen=True, kw_only=True)
class GameSettings:
    """What every game has."""

    players: tuple[str, ...] = setting((), "display names of those who play; empty means everyone")
    position: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "where the arena is, metres")
    yaw: float = setting(0.0, "degrees about z; at 0, a player who faces +x faces the goal")


@dataclass(frozen=True, kw_only=True)
class BasketballSettings(GameSettings):
    position: tuple[float, float, float] = setting(
        (4.225, 0.0, 0.0),
        "the floor under the ring's centre, metres; the default puts the free-throw line at x = 0",
    )
    assist: float = setting(
        0.0, "from 0 (all the player's own) to 1 (the ideal shot)", low=0, high=1
    )
    gain: float = setting(3.6, "the ball's speed over that of the wrist's push", low=0.1, high=10)
