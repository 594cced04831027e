from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import SourceSettings

UP_AXES = ("y", "z")
BONE_SPACES = ("local", "world")


@dataclass(frozen=True, kw_only=True)
class NatNetSettings(SourceSettings):
    server: str = setting("127.0.0.1", "Motive's address: the Local Interface that it streams on")
    command_port: int = setting(1510, "Motive's command port", low=1, high=65535)
    multicast: bool = setting(False, "Join Motive's multicast group, if it streams to one")
    up: str = setting("y", "Motive's Up Axis", choices=UP_AXES)
    bones: str = setting(
        "auto",
        "Motive's Skeleton Coordinates; auto tells them apart by the bones' lengths",
        choices=("auto", *BONE_SPACES),
    )
