from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import setting
from mocap_drivers.settings import SourceSettings


@dataclass(frozen=True, kw_only=True)
class KinectSettings(SourceSettings):
    runtime: str = setting(
        "sensor",
        "The sensor, or a stand-in that mocap sim kinect feeds",
        choices=("sensor", "simulated"),
    )
    sim_port: int = setting(9770, "The stand-in's UDP port, on loopback", low=1, high=65535)
    file: Path | None = setting(None, "A CSV or JSON Lines recording to play instead")
    loop: bool = setting(False, "Start the recording again at its end")
    performer: str = setting(
        "", "The first performer's name; by default the source's, or the recording's stem"
    )
    tilt: float | None = setting(
        None,
        "Degrees by which the sensor looks up, used only while it finds no floor",
        low=-60,
        high=60,
    )
