"""A recording if `file` is set, or else SteamVR."""

from mocap_core.errors import MocapError
from mocap_drivers.device import Clock, Device
from mocap_drivers.headset.offsets import head_height
from mocap_drivers.headset.recording import read_recording
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.playback import Playback
from mocap_drivers.player import Player


def open_device(settings: HeadsetSettings, now_ns: Clock) -> Device:
    if settings.file:
        motion, heights = read_recording(settings.file, settings), [head_height(settings)]
        playback = Playback(settings.name, [motion], loop=settings.loop, heights=heights)
        return Player(playback, now_ns, settings.file.name, trackers=True)
    try:
        from mocap_drivers.headset.live import LiveHeadset
    except (ImportError, OSError) as error:  # It loads a native library, built for x86 only
        raise MocapError(f"a live headset needs `pip install openvr`: {error}") from None
    return LiveHeadset(settings, now_ns)
