from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import UdpSettings


@dataclass(frozen=True, kw_only=True)
class XsensSettings(UdpSettings):
    port: int = setting(9763, "UDP port that MVN's network streamer sends to", low=1, high=65535)
