"""Each node's settings."""

import re
from dataclasses import dataclass

from mocap_core import rig
from mocap_core.settings import REQUIRED, SettingError, setting


@dataclass(frozen=True, kw_only=True)
class BodiesSettings:
    performers: tuple[str, ...] = setting((), "Only those with these names on stage; else all")
    rate: float = setting(60.0, "Updates of a body each second, at most", low=1, high=1000)

    def wants(self, name: str) -> bool:
        return not self.performers or name.casefold() in map(str.casefold, self.performers)


@dataclass(frozen=True, kw_only=True)
class MarkerSettings(BodiesSettings):
    rate: float = setting(30.0, "Marker arrays each second, at most", low=1, high=1000)


@dataclass(frozen=True, kw_only=True)
class FrameSettings(BodiesSettings):
    id_prefix: str = setting("", "Goes before each body's id, to tell worlds apart on /tf")

    def __post_init__(self) -> None:
        if not re.fullmatch("(?!.*__)([A-Za-z][A-Za-z0-9_]{0,15})?", self.id_prefix):
            raise SettingError(
                "id_prefix", "id_prefix: use up to 16 letters, digits and _, starting with a letter"
            )


@dataclass(frozen=True, kw_only=True)
class JointPoseSettings:
    performer: str = setting(REQUIRED, "The performer's name on stage")
    joint: str = setting("right_hand", "The joint; a hand's is the wrist", choices=rig.JOINTS)


VizSettings = BodiesSettings | JointPoseSettings

NODES: dict[str, type[VizSettings]] = {
    "markers": MarkerSettings,
    "tf": FrameSettings,
    "joint_states": FrameSettings,
    "joint_pose": JointPoseSettings,
}
