"""What a show file or a ROS parameter can set for basketball."""

from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_sports.settings import GameSettings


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
