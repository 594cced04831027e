from dataclasses import dataclass

from mocap_core.settings import SettingError, scalar, setting
from mocap_sports.settings import GameSettings

MOST_LATENCY_S = 0.5


@dataclass(frozen=True, kw_only=True)
class BoxingSettings(GameSettings):
    position: tuple[float, float, float] = setting((0.0, 0.0, 0.0), "the ring's centre, metres")
    yaw: float = setting(0.0, "degrees about z; at 0, the first boxer faces +x")
    distance: float = setting(0.85, "between the spawn points, metres", low=0.4, high=5)
    rounds: int = setting(3, "in a bout", low=1, high=99)
    round_seconds: int = setting(180, "the length of a round", low=1, high=3600)
    rest_seconds: int = setting(60, "between two rounds", low=1, high=3600)
    rematch: bool = setting(False, "start another bout, one rest after the last")
    punch_speed: float = setting(2.0, "the slowest that counts, metres a second", low=0.5, high=15)
    latency: float = setting(
        0.1, "seconds by which a boxer sees the other late", low=0, high=MOST_LATENCY_S
    )
    latencies: dict[str, str] = setting({}, "the same for named boxers, such as {Ada: 0.2}")

    def __post_init__(self) -> None:
        for name in self.latencies:
            self.latency_of(name)

    def latency_of(self, name: str) -> float:
        if name not in self.latencies:
            return self.latency
        try:
            return float(scalar(self.latencies[name], float, {"low": 0, "high": MOST_LATENCY_S}))
        except ValueError as error:
            raise SettingError("latencies", f"latencies: {name}: {error}") from None
