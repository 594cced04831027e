from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import SourceSettings


@dataclass(frozen=True, kw_only=True)
class XsensSettings(SourceSettings):
    host: str = setting("127.0.0.1", "Address to listen on; 0.0.0.0 lets other machines send")
    port: int = setting(9763, "UDP port that MVN's network streamer sends to", low=1, high=65535)
