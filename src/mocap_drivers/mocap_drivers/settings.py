"""What every source can set."""

from dataclasses import dataclass

from mocap_core.settings import setting

OUTPUTS = ("skeletons", "trackers")
ABOUT_PUBLISH = "Whole bodies, or only head and hands, from which the body node infers the rest"


@dataclass(frozen=True, kw_only=True)
class SourceSettings:
    name: str = setting("", "The source's name, unique in its world; by default the node's name")
    position: tuple[float, float, float] = setting(
        (0.0, 0.0, 0.0), "Where the source's origin lies in the room, in metres"
    )
    yaw: float = setting(0.0, "Degrees to turn the source about its origin, anticlockwise")
    publish: str = setting("skeletons", ABOUT_PUBLISH, choices=OUTPUTS)
