"""A Unity stage, on a UDP port."""

from mocap_drivers.avatar_device import AvatarDevice
from mocap_drivers.device import Clock, Device
from mocap_drivers.unity.decoder import Decoder
from mocap_drivers.unity.settings import UnitySettings

ADVICE = "have the Unity stage send each avatar's JSON, as one UDP datagram, to this port"


def open_device(settings: UnitySettings, now_ns: Clock) -> Device:
    return AvatarDevice(settings, now_ns, Decoder(settings), ADVICE)
