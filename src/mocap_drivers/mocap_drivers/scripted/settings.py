from dataclasses import dataclass

from mocap_core.settings import setting
from mocap_drivers.settings import ABOUT_PUBLISH, OUTPUTS, SourceSettings

ACT_NAMES = ("walk", "gesture", "shoot", "exercise", "dance", "box")


@dataclass(frozen=True, kw_only=True)
class ScriptedSettings(SourceSettings):
    publish: str = setting("trackers", ABOUT_PUBLISH, choices=OUTPUTS)
    act: str = setting("walk", "What the performer does", choices=ACT_NAMES)
    performer: str = setting("", "The performer's name; by default the source's")
    height: float = setting(1.75, "The performer's height in metres", low=1.2, high=2.3)
    phase: float = setting(0.0, "Seconds by which this performer is ahead in the act")
    radius: float = setting(2.0, "Metres from the origin at which a walker circles", low=1, high=20)
