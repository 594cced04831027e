"""`mocap sim xsens`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.simulation import UdpSimSettings, send_udp
from mocap_drivers.xsens import protocol
from mocap_drivers.xsens.settings import XsensSettings
from mocap_drivers.xsens.simulator import simulate

ABOUT = "Xsens MVN's network streamer, with a character for each recording"


@dataclass(frozen=True, kw_only=True)
class Settings(UdpSimSettings):
    port: int = setting(XsensSettings.port, "UDP port", low=1, high=65535)
    type: str = setting(
        protocol.QUATERNION, "01 for Euler angles, 02 for quaternions", choices=list(protocol.ITEMS)
    )
    split: bool = setting(False, "Send each pose as several datagrams")
    fingers: bool = setting(False, "Add gloves, whose fingers curl in turn")
    props: int = setting(
        0, "Props for each character, on its hands and feet", low=0, high=protocol.MOST_PROPS
    )
    objects: bool = setting(False, "Add a tracked object above each character's head")


def run(files: Sequence[Path], settings: Settings) -> None:
    motions = [motion for file in files for motion in read_motions(file)]
    samples = simulate(
        motions,
        rate=settings.rate,
        loop=settings.loop,
        kind=settings.type,
        split=settings.split,
        fingers=settings.fingers,
        props=settings.props,
        objects=settings.objects,
    )
    send_udp(samples, motions, settings)
