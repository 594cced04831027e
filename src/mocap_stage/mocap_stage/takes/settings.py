"""The recorder's and the replayer's settings."""

import re
from dataclasses import dataclass
from pathlib import Path

from mocap_core.settings import SettingError, setting
from mocap_core.user_folders import state_folder

AUTO, WATCH, PERFORM = "auto", "watch", "perform"
MODES = (AUTO, WATCH, PERFORM)
SLOWEST, FASTEST = 0.1, 16.0

_TOPIC = re.compile(r"(?!.*__)/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)
_FOLDER = "The folder of takes; else takes/WORLD in the state folder"


def takes_folder(chosen: Path | None, world: str) -> Path:
    return chosen or state_folder() / "takes" / world.strip("/")


@dataclass(frozen=True, kw_only=True)
class RecordSettings:
    folder: Path | None = setting(None, _FOLDER)
    start: bool = setting(False, "Record from the start of the show")
    topics: tuple[str, ...] = setting((), "Other topics to record; relative ones are the world's")

    def __post_init__(self) -> None:
        for topic in self.topics:
            if len(topic) > 200 or not _TOPIC.fullmatch(topic):
                raise SettingError("topics", f"topics: {topic!r} is not the name of a ROS topic")


@dataclass(frozen=True, kw_only=True)
class RecorderSettings(RecordSettings):
    state_file: Path | None = setting(None, "Tells a restarted recorder whether to carry on")


@dataclass(frozen=True, kw_only=True)
class ReplaySettings:
    take: Path | None = setting(None, "A take to play from the start of the show")
    mode: str = setting(
        AUTO,
        "watch plays the whole world, and perform only bodies; auto is watch where no game runs",
        choices=MODES,
    )
    speed: float = setting(1.0, "Multiple of the recorded speed", low=SLOWEST, high=FASTEST)
    loop: bool = setting(False, "Start again at the end")
    clock: bool = setting(False, "Publish /clock and keep the recorded stamps; not in a live show")


@dataclass(frozen=True, kw_only=True)
class ReplayerSettings(ReplaySettings):
    folder: Path | None = setting(None, _FOLDER)
