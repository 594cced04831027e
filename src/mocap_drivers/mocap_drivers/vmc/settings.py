from dataclasses import dataclass

from mocap_core import rig
from mocap_core.errors import unknown
from mocap_core.settings import SettingError, setting
from mocap_drivers.headset.settings import HeadsetSettings, Triple
from mocap_drivers.settings import UdpSettings


@dataclass(frozen=True, kw_only=True)
class VmcSettings(UdpSettings):
    port: int = setting(39539, "UDP port that the VMC program sends to", low=1, high=65535)
    performer: str = setting("", "The performer's name; by default the source's")
    devices: dict[str, str] = setting(
        {}, "The serial of the device at a joint, such as left_hand=LHR-1234; others are guessed"
    )
    eye_to_head: Triple = setting(
        HeadsetSettings.eye_to_head, "Metres from the headset to the head joint", low=-1, high=1
    )
    grip_to_wrist: Triple = setting(
        HeadsetSettings.grip_to_wrist, "Metres from the right grip to the wrist", low=-1, high=1
    )

    def __post_init__(self) -> None:
        for joint in self.devices:
            if joint not in rig.JOINTS:
                raise SettingError("devices", f"devices: {unknown('joint', joint, rig.JOINTS)}")
        if len(set(self.devices.values())) < len(self.devices):
            raise SettingError("devices", "devices: one serial is given for two joints")
