from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import UdpSettings


@dataclass(frozen=True, kw_only=True)
class UnitySettings(UdpSettings):
    port: int = setting(7777, "UDP port that the Unity stage sends to", low=1, high=65535)
    torso: float = setting(
        0.0,
        "Height from hip joints to shoulder joints, metres; 0 judges it by each avatar's legs",
        low=0,
        high=3,
    )
