from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import UdpSettings


@dataclass(frozen=True, kw_only=True)
class RokokoSettings(UdpSettings):
    port: int = setting(14043, "UDP port that Rokoko Studio streams to", low=1, high=65535)
