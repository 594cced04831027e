"""Rokoko Studio's live stream, on a UDP port."""

from mocap_drivers.device import Clock, Device, UdpDevice
from mocap_drivers.rokoko.decoder import Decoder
from mocap_drivers.rokoko.settings import RokokoSettings

ADVICE = (
    "in Rokoko Studio, activate a custom live stream to this port, with JSON v3 as its data "
    "format, and pair an actor with a suit"
)


def open_device(settings: RokokoSettings, now_ns: Clock) -> Device:
    return UdpDevice(settings, now_ns, Decoder(settings.name, settings.native).decode, ADVICE)
