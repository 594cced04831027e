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

    players: tuple[str, ...] = setting((), "display names of those who play; else every performer")
    position: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "where the arena is, metres")
    yaw: float = setting(0.0, "degrees about z; at 0, a player who faces +x faces the goal")
