import re
from dataclasses import dataclass
from pathlib import Path

from mocap_core import rig
from mocap_core.errors import unknown
from mocap_core.settings import REQUIRED, SettingError, setting
from mocap_drivers.settings import SourceSettings

PROTOCOLS = ("witmotion", "witmotion_ble", "xbus")
AXES = ("x", "y", "z", "-x", "-y", "-z")


@dataclass(frozen=True, kw_only=True)
class ImuSettings(SourceSettings):
    sensors: dict[str, str] = setting(
        REQUIRED, "Each sensor's serial port, by the joint whose bone it is on or any other name"
    )
    protocol: str = setting("auto", "What the sensors speak", choices=("auto", *PROTOCOLS))
    baud: int = setting(0, "The ports' speed; 0 finds each one's", low=0, high=4_000_000)
    configure: bool = setting(False, "Store in each sensor the outputs and rate that suit a body")

    performer: str = setting("", "The performer's name; by default the source's")
    height: float = setting(1.75, "The performer's height in metres", low=0.8, high=2.5)
    skeleton: Path | None = setting(None, "A recording of the performer, whose bones to use")
    forward: dict[str, str] = setting(
        {}, "The axis of a sensor that points forward in the calibration pose, by its joint"
    )
    compass: bool = setting(False, "The sensors agree on north, so they can be mounted anyhow")
    rate: float = setting(60.0, "Bodies a second", low=1, high=240)

    @property
    def bones(self) -> list[str]:
        """The joints that have a sensor, parents first."""
        return [joint for joint in rig.JOINTS if joint in self.sensors]

    def __post_init__(self) -> None:
        ports = list(self.sensors.values())
        if not ports:
            raise SettingError("sensors", "sensors: name one at least, as in {hips: /dev/ttyUSB0}")
        for name, port in self.sensors.items():
            if not re.fullmatch(r"[A-Za-z](_?[A-Za-z0-9])*", name):
                rule = "a letter, then letters, digits and single underscores"
                raise SettingError("sensors", f"sensors: {name!r} names a topic, so use {rule}")
            if not port or ports.count(port) > 1:
                raise SettingError("sensors", f"sensors: {name} needs a port of its own")
        for joint, axis in self.forward.items():
            if joint not in self.bones:
                raise SettingError("forward", f"forward: no sensor is on a joint named {joint!r}")
            if axis not in AXES:
                raise SettingError("forward", f"forward: {unknown('axis', axis, AXES)}")
        if self.configure and (self.protocol not in ("witmotion", "xbus") or not self.baud):
            needs = "a baud, and a protocol of witmotion or xbus"
            raise SettingError("configure", f"configure writes to the sensors, so it needs {needs}")
