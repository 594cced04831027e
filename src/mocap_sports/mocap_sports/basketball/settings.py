"""What a show file or a ROS parameter can set for basketball."""

from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import setting
from mocap_sports.settings import GameSettings


@dataclass(frozen=True, kw_only=True)
class BasketballSettings(GameSettings):
    position: tuple[float, float, float] = setting(
        (4.225, 0.0, 0.0),
        "the floor under the ring's centre, metres; the default puts the free-throw line at x = 0",
    )
    ball: str = setting(
        "each", "a ball for each player, or one to pass and steal", choices=("each", "shared")
    )
    assist: float = setting(
        0.0, "from 0 (all the player's own) to 1 (the ideal shot)", low=0, high=1
    )
    gain: float = setting(
        3.6, "the ball's speed over that of the wrist's push, until calibration", low=0.1, high=10
    )
    calibrate: int = setting(
        5, "how many of a new player's first free throws calibrate them; 0 for none", low=0, high=50
    )
    spot: tuple[float, float] = setting(
        (-4.225, 0.0),
        "where re-centring puts a player: metres from the ring, toward the board and to the left",
        low=-30,
        high=30,
    )
    detector: str = setting("both", "what finds shots", choices=("both", "rule", "network"))
    model: Path | None = setting(
        None, "a network from mocap train shots; empty for the shipped one"
    )
