"""`mocap sim unity`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.simulation import UdpSimSettings, send_udp
from mocap_drivers.unity.settings import UnitySettings
from mocap_drivers.unity.simulator import simulate

ABOUT = "A Unity stage's JSON datagrams, with an avatar for each recording"


@dataclass(frozen=True, kw_only=True)
class Settings(UdpSimSettings):
    port: int = setting(UnitySettings.port, "UDP port", low=1, high=65535)


def run(files: Sequence[Path], settings: Settings) -> None:
    motions = [motion for file in files for motion in read_motions(file)]
    send_udp(simulate(motions, settings.rate, settings.loop), motions, settings)
