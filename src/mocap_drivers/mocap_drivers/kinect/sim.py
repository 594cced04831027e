"""`mocap sim kinect`."""

import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from mocap_core.frames import NANOSECONDS
from mocap_core.settings import setting
from mocap_drivers.kinect import formats, sdk, simulator, stand_in
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.kinect.recordings import is_tape, read_any_recording, read_tape
from mocap_drivers.kinect.settings import KinectSettings
from mocap_drivers.simulation import SimSettings, paced
from mocap_drivers.udp import Sender

ABOUT = (
    "A Kinect v2 that sees up to six recordings, for a kinect source with runtime: simulated. "
    "One Kinect recording by itself is sent as it is"
)


@dataclass(frozen=True, kw_only=True)
class Settings(SimSettings):
    rate: float = setting(float(sdk.RATE), "Frames a second", low=1, high=60)
    port: int = setting(KinectSettings.sim_port, "The source's sim_port", low=1, high=65535)
    height: float = setting(1.0, "Of the sensor above the floor, in metres", low=0, high=5)
    tilt: float = setting(-5.0, "Degrees by which the sensor looks up", low=-60, high=60)
    noise: float = setting(0.0, "Jitter of each joint, in metres", low=0, high=0.2)
    desk: bool = setting(False, "Hide the legs and the floor")


def run(files: Sequence[Path], settings: Settings) -> None:
    timed = (((frame.time_ns or 0) / NANOSECONDS, frame) for frame in _frames(files, settings))
    with Sender(stand_in.HOST, settings.port) as sender:
        print(f"sending to the simulated Kinect on UDP port {settings.port}", file=sys.stderr)
        for frame in paced(timed, settings.seconds):
            sender.put(formats.to_json_lines(frame).encode())


def _frames(files: Sequence[Path], settings: Settings) -> Iterator[sdk.Frame]:
    if len(files) == 1 and is_tape(files[0]):
        return simulator.replay(read_tape(files[0]), settings.loop)
    motions = [motion for file in files for motion in read_any_recording(file).motions]
    x, y, _ = simulator.sensor_place(motions)
    print(f"the sensor stands at position: [{x:.3f}, {y:.3f}, 0]", file=sys.stderr)
    return simulator.simulate(
        motions,
        Floor.tilted(math.radians(settings.tilt), settings.height),
        rate=settings.rate,
        loop=settings.loop,
        noise=settings.noise,
        desk=settings.desk,
    )
