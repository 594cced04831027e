"""Every output, by its show-file `type`. Its executable is `<type>_out`."""

from dataclasses import dataclass

from mocap_core.settings import setting

VRCHAT_TRACKERS = {
    "hips": ("hips", "hips"),
    "left_foot": ("left_foot", "left_foot"),
    "right_foot": ("right_foot", "right_foot"),
    "left_knee": ("left_lower_leg", "left_upper_leg"),
    "right_knee": ("right_lower_leg", "right_upper_leg"),
    "chest": ("upper_chest", "upper_chest"),
    "left_elbow": ("left_lower_arm", "left_upper_arm"),
    "right_elbow": ("right_lower_arm", "right_upper_arm"),
}
"""Trackers 1 to 8, numbered as SlimeVR does: the joint at which each sits, and the bone that it
turns with. VRChat expects those of knees and elbows on the bone above."""


@dataclass(frozen=True, kw_only=True)
class OutputSettings:
    performer: str = setting("", "Whom to send, by name on stage; by default the first to appear")
    host: str = setting("127.0.0.1", "Where to send")
    port: int = setting(0, "UDP port to send to", low=1, high=65535)
    rate: float = setting(60.0, "The most frames a second", low=1, high=240)


@dataclass(frozen=True, kw_only=True)
class VmcOutSettings(OutputSettings):
    port: int = setting(39539, "UDP port on which the avatar's program listens", low=1, high=65535)
    scale: float = setting(
        1.0,
        "The avatar's size over the performer's, so that its feet meet the floor",
        low=0.1,
        high=10,
    )


@dataclass(frozen=True, kw_only=True)
class VrchatOutSettings(OutputSettings):
    port: int = setting(9000, "UDP port on which VRChat listens", low=1, high=65535)
    trackers: tuple[str, ...] = setting(
        ("hips", "left_foot", "right_foot"), "The trackers to send", choices=list(VRCHAT_TRACKERS)
    )
    head: str = setting(
        "pose",
        "What of the head to send, by which VRChat aligns its space with ours",
        choices=("pose", "position", "none"),
    )


OUTPUTS: dict[str, type[OutputSettings]] = {"vmc": VmcOutSettings, "vrchat": VrchatOutSettings}
