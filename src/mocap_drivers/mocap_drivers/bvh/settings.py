from dataclasses import dataclass
from pathlib import Path

from mocap_core.motion_files import BvhOptions
from mocap_core.settings import REQUIRED, setting
from mocap_drivers.settings import SourceSettings


@dataclass(frozen=True, kw_only=True)
class BvhSettings(BvhOptions, SourceSettings):
    file: Path = setting(REQUIRED, "The recording to play")
    performer: str = setting("", "The performer's name; by default the file's stem")
    loop: bool = setting(False, "Start again at the end")
    sync: bool = setting(False, "Time a loop by the clock, so that copies of it move together")
    speed: float = setting(1.0, "Multiple of the recorded speed", low=0.1, high=16)
