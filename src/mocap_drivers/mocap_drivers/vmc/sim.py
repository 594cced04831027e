"""`mocap sim vmc`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.simulation import UdpSimSettings, send_udp
from mocap_drivers.vmc.settings import VmcSettings
from mocap_drivers.vmc.simulator import SENDS, simulate

ABOUT = "A VMC program that plays one recording"


@dataclass(frozen=True, kw_only=True)
class Settings(UdpSimSettings):
    port: int = setting(VmcSettings.port, "UDP port", low=1, high=65535)
    send: str = setting(
        "bones",
        "The body; that with made-up fingers and face; or only a headset and controllers",
        choices=SENDS,
    )


def run(files: Sequence[Path], settings: Settings) -> None:
    motions = [motion for file in files for motion in read_motions(file)]
    if len(motions) > 1:
        raise MocapError(f"VMC carries one performer on a port, and these are {len(motions)}")
    frames = simulate(motions[0], settings.rate, settings.loop, settings.send)
    send_udp(frames, motions, settings)
