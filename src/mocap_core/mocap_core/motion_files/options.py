"""Settings that overrule what is guessed about a BVH, MVNX or Unity JSON file."""

import math
from dataclasses import dataclass

from mocap_core import rig
from mocap_core.errors import unknown
from mocap_core.settings import SettingError, setting

AUTO = "auto"
NO_JOINT = "none"
AXES = ("x", "y", "z", "-x", "-y", "-z")
UNITS = {"m": 1.0, "dm": 0.1, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "foot": 0.3048}
UNITS["cmu"] = UNITS["inch"] / 0.45  # CMU's skeleton files scale inches by 0.45.


@dataclass(frozen=True, kw_only=True)
class BvhOptions:
    unit: str = setting(AUTO, f"the file's unit of length: {', '.join(UNITS)}, or metres per unit")
    up: str = setting(AUTO, "the file's axis that points up", choices=(AUTO, *AXES))
    forward: str = setting(AUTO, "the file's axis that becomes +x", choices=(AUTO, *AXES))
    handedness: str = setting(
        AUTO, "whether the file's axes are right- or left-handed", choices=(AUTO, "right", "left")
    )
    floor: str = setting(AUTO, "height of the floor in the file, in metres")
    frame_rate: float = setting(
        0.0, "frames a second; 0 is the file's own, or 60 for Unity JSON", low=0, high=10_000
    )
    skip_frames: int = setting(
        -1, "frames to drop from the start; -1 drops an added T-pose if there is one", low=-1
    )
    rest_pose: str = setting(
        AUTO,
        "what shows how the joints are turned at rest: zero rotations, the first frame, or motion",
        choices=(AUTO, "zero", "first_frame", "motion"),
    )
    joints: dict[str, str] = setting(
        {}, f"the file's joint for a rig joint, such as head=Skull; {NO_JOINT} marks it lost"
    )
    level_gaze: bool = setting(False, "take the head's median pitch as a level gaze")
    restore_bones: bool = setting(
        False, "put back the thorax and the ends of the forearms, which CMU's BVH files omit"
    )

    def __post_init__(self) -> None:
        self.metres_per_unit()
        self.floor_height()
        if 0 < self.frame_rate < 0.1:
            raise SettingError("frame_rate", "frame_rate: must be at least 0.1")
        if self.up != AUTO and self.up[-1] == self.forward[-1]:
            raise SettingError("forward", f"forward: {self.forward} is along the up axis")
        for joint in self.joints:
            if joint not in rig.JOINTS:
                raise SettingError("joints", f"joints: {unknown('rig joint', joint, rig.JOINTS)}")

    def metres_per_unit(self) -> float | None:
        """`unit` as a number, or None if it is to be guessed."""
        name = self.unit.lower()
        if name == AUTO:
            return None
        metres = UNITS.get(name) or _number(name)
        if not 1e-9 < metres < 1e9:
            raise SettingError(
                "unit", f"unit: expected {', '.join(UNITS)} or metres per unit, not {self.unit!r}"
            )
        return metres

    def floor_height(self) -> float | None:
        """`floor` as a number, or None if it is to be guessed."""
        if self.floor.lower() == AUTO:
            return None
        if not abs(height := _number(self.floor)) < 1e6:
            raise SettingError("floor", f"floor: expected auto or metres, not {self.floor!r}")
        return height


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
