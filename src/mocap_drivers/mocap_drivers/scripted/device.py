"""A scripted act, looping on the clock."""

from mocap_core import rig
from mocap_drivers.device import Clock, Device
from mocap_drivers.playback import Playback
from mocap_drivers.player import Player
from mocap_drivers.scripted.acts import perform, scale_of
from mocap_drivers.scripted.settings import ScriptedSettings


def open_device(settings: ScriptedSettings, now_ns: Clock) -> Device:
    playback = Playback(
        settings.name,
        [perform(settings, settings.performer or settings.name)],
        loop=True,
        sync=True,
        seamless=True,
        heights=[rig.REST_HEAD_HEIGHT * scale_of(settings)],
    )
    return Player(playback, now_ns, f"the act {settings.act!r}")
