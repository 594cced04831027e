"""What every source can set."""

from dataclasses import dataclass
from pathlib import Path

from mocap_core import rig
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
    native: bool = setting(False, "Also publish the device's own joints, on native/skeletons")
    mask: tuple[str, ...] = setting(
        (), "Joints to mark as lost, each with all that hangs from it", choices=rig.JOINTS
    )
    smoothing: float = setting(
        0.0, "The One Euro filter's cut-off at rest, Hz; 0 turns it off", low=0, high=100
    )
    smoothing_beta: float = setting(
        10.0, "How far that cut-off rises with speed, Hz for each m/s", low=0, high=1000
    )
    hold: float = setting(0.25, "Seconds for which a lost joint is held", low=0, high=10)
    calibration_file: Path | None = setting(
        None, "Where the calibration is kept; by default in the user's state folder"
    )


@dataclass(frozen=True, kw_only=True)
class UdpSettings(SourceSettings):
    host: str = setting("127.0.0.1", "Address to listen on; 0.0.0.0 lets other machines send")
    port: int = setting(0, "UDP port to listen on", low=1, high=65535)
