"""`mocap sim rokoko`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.rokoko.settings import RokokoSettings
from mocap_drivers.rokoko.simulator import StudioSettings, simulate
from mocap_drivers.simulation import UdpSimSettings, send_udp

ABOUT = "Rokoko Studio's JSON v3 stream, with an actor for each recording"


@dataclass(frozen=True, kw_only=True)
class Settings(StudioSettings, UdpSimSettings):
    port: int = setting(RokokoSettings.port, "UDP port", low=1, high=65535)


def run(files: Sequence[Path], settings: Settings) -> None:
    motions = [motion for file in files for motion in read_motions(file)]
    send_udp(simulate(motions, settings), motions, settings)
