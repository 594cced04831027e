from dataclasses import dataclass
from pathlib import Path

from mocap_core import rig
from mocap_core.errors import unknown
from mocap_core.settings import SettingError, setting
from mocap_drivers.settings import ABOUT_PUBLISH, OUTPUTS, SourceSettings

Triple = tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class HeadsetSettings(SourceSettings):
    """docs/devices/headset.md says where the default offsets come from."""

    publish: str = setting("trackers", ABOUT_PUBLISH, choices=OUTPUTS)
    performer: str = setting("", "The performer's name; by default the file's stem or the source's")
    height: float = setting(0.0, "The performer's height in metres; 0 if unknown", low=0, high=2.5)

    runtime: str = setting(
        "steamvr", "SteamVR, or `mocap sim headset`", choices=("steamvr", "simulated")
    )
    sim_port: int = setting(9771, "Loopback UDP port of the simulated runtime", low=1, high=65535)
    rate: float = setting(90.0, "Samples a second to take from the runtime", low=1, high=500)
    trackers: dict[str, str] = setting(
        {}, "The joint that each extra tracker is on, or none, by its serial number or role"
    )

    file: Path | None = setting(None, "A CSV recording to play instead")
    loop: bool = setting(False, "Start the recording again at its end")
    controller_pose: str = setting(
        "grip", "What the recording holds: OpenXR's grip or OpenVR's raw", choices=("grip", "raw")
    )

    eye_to_head: Triple = setting(
        (-0.10, 0.0, -0.06), "Metres forward, left and up to the head joint", low=-1, high=1
    )
    eye_to_head_rotation: Triple = setting(
        (0.0, 0.0, 0.0), "Degrees of the head about the headset's forward, left and up"
    )
    grip_to_wrist: Triple = setting(
        (0.035, 0.06, 0.02), "Metres along the right grip's X, Y and Z", low=-1, high=1
    )
    grip_to_wrist_rotation: Triple = setting(
        (30.0, 0.0, 0.0), "Degrees of the right hand about its grip's X, Y and Z"
    )

    def __post_init__(self) -> None:
        choices = (*rig.JOINTS, "none")
        for joint in self.trackers.values():
            if joint not in choices:
                raise SettingError("trackers", f"trackers: {unknown('joint', joint, choices)}")
