"""`mocap sim headset`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.settings import setting
from mocap_drivers.headset.decoder import ROLES
from mocap_drivers.headset.recording import is_recording, read_recording
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.headset.simulator import Gear
from mocap_drivers.headset.stand_in import encode
from mocap_drivers.simulation import SimSettings, paced, timeline
from mocap_drivers.udp import Sender

ABOUT = "SteamVR, for a headset source with `runtime: simulated`"


@dataclass(frozen=True, kw_only=True)
class Settings(SimSettings):
    rate: float = setting(240.0, "Samples a second", low=1, high=240)
    port: int = setting(HeadsetSettings.sim_port, "The source's sim_port", low=1, high=65535)
    trackers: tuple[str, ...] = setting((), "Roles of extra trackers to wear", choices=list(ROLES))


def run(files: Sequence[Path], settings: Settings) -> None:
    if len(files) > 1:
        raise MocapError("SteamVR tracks one headset: give one file")
    (file,) = files
    motion = (
        read_recording(file, HeadsetSettings()) if is_recording(file) else read_motions(file)[0]
    )
    gear = Gear(list(dict.fromkeys(settings.trackers)))
    samples = timeline([motion], settings.rate, settings.loop)
    timed = ((sample.at_s, encode(gear.slots(sample.poses[0]))) for sample in samples)
    entry = f"{{type: headset, runtime: simulated, sim_port: {settings.port}}}"
    print(f"{motion.performer} wears a headset for the source {entry}", file=sys.stderr)
    with Sender("127.0.0.1", settings.port) as sender:
        try:
            for datagram in paced(timed, settings.seconds):
                sender.put(datagram)
        finally:
            sender.put(encode([]))
