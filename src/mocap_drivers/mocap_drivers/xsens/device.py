"""MVN's network streamer, on a UDP port."""

from mocap_drivers.device import Clock, Device, UdpDevice
from mocap_drivers.xsens.decoder import Decoder
from mocap_drivers.xsens.protocol import QUATERNION_OPTION
from mocap_drivers.xsens.settings import XsensSettings

ADVICE = (
    "in MVN's Network Streamer, turn on a UDP destination with this port, "
    f"and enable {QUATERNION_OPTION}"
)


def open_device(settings: XsensSettings, now_ns: Clock) -> Device:
    return UdpDevice(settings, now_ns, Decoder(settings.name, settings.native).decode, ADVICE)
