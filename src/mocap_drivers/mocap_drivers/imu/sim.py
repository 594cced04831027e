"""`mocap sim imu`."""

import contextlib
import itertools
import json
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_core.settings import setting
from mocap_core.user_folders import cache_folder
from mocap_drivers.imu import xbus
from mocap_drivers.imu.settings import PROTOCOLS
from mocap_drivers.imu.simulator import Outfit, Sensed, encode
from mocap_drivers.imu.terminal import Terminal, claimed
from mocap_drivers.simulation import SimSettings, paced, sample_count
from mocap_drivers.stances import STANCES

ABOUT = "Inertial sensors on a recording's bones, each on a pseudo-terminal"

LIMBS = ("upper_arm", "lower_arm", "upper_leg", "lower_leg", "foot")
BONES = ("hips", "upper_chest", "head", *(f"{side}_{b}" for side in rig.SIDES for b in LIMBS))


@dataclass(frozen=True, kw_only=True)
class Settings(SimSettings):
    protocol: str = setting("witmotion", "What the sensors speak", choices=PROTOCOLS)
    bones: tuple[str, ...] = setting(BONES, "The joints that wear one", choices=rig.JOINTS)
    folder: Path | None = setting(None, "Where the ports appear; by default ~/.cache/mocap/imu")
    stand: float = setting(2.0, "Seconds of N pose once every port is being read", low=0)
    seed: int = setting(0, "Of the sensors' headings and mountings", low=0)
    crooked: float = setting(0.0, "Most degrees that a sensor faces off forward", low=0, high=180)


def run(files: Sequence[Path], settings: Settings) -> None:
    if len(files) > 1:
        raise MocapError("a suit has one wearer: give one file, or run again with another --folder")
    motion, bones = read_motions(files[0])[0], list(dict.fromkeys(settings.bones))
    folder = settings.folder or cache_folder() / "imu"
    links = {bone: folder / bone for bone in bones}
    outfit = Outfit(bones, settings.seed, math.radians(settings.crooked))
    with claimed(folder), contextlib.ExitStack() as plugged:
        ports = [plugged.enter_context(contextlib.closing(Terminal(at))) for at in links.values()]
        performance = _performance(motion, outfit, ports, settings)
        print(_entry(motion.performer, files[0], links), flush=True)
        print("standing in the N pose until a driver reads every port", file=sys.stderr)
        requests = [xbus.framer() for _ in ports]
        numbers = paced(((n / settings.rate, n) for n in itertools.count()), settings.seconds)
        for number, sensed in zip(numbers, performance, strict=False):
            for column, port in enumerate(ports):
                port.write(encode(settings.protocol, sensed.at(column), number, settings.rate))
                for request in requests[column].frames(port.read()):
                    if settings.protocol == "xbus":
                        port.write(xbus.message((request[2] + 1) % 256))


def _performance(
    motion: Motion, outfit: Outfit, ports: Sequence[Terminal], settings: Settings
) -> Iterator[Sensed]:
    """A driver takes the first pose that it sees for the N pose, so each new one is shown that."""
    rate = settings.rate
    standing = outfit.sense(Poses.from_rotations(np.zeros(3), STANCES["n"][None]), rate).at(0)
    clip = outfit.sense(motion.at(np.arange(sample_count([motion], rate)) / rate), rate)
    row = first = -round(settings.stand * rate) - 1
    while row < len(clip.orientation) or settings.loop:
        yield standing if row < 0 else clip.at(row % len(clip.orientation))
        is_read = all if row < 0 else any
        row = row + 1 if is_read(port.has_reader for port in ports) else first


def _entry(performer: str, file: Path, links: dict[str, Path]) -> str:
    def quoted(text: object) -> str:
        return json.dumps(str(text), ensure_ascii=False)

    lines = ["sources:", "  - type: imu", f"    performer: {quoted(performer)}"]
    lines += [f"    skeleton: {quoted(file.absolute())}", "    sensors:"]
    return "\n".join(lines + [f"      {bone}: {quoted(link)}" for bone, link in links.items()])
