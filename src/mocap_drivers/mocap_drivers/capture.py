"""What a device has given since it was last asked."""

import dataclasses
from dataclasses import dataclass, field
from typing import NamedTuple

from mocap_core.arrays import Floats
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame, FaceFrame, HandFrame, LeanFrame, ObjectFrame


class ImuReading(NamedTuple):
    """One sample of one inertial sensor. What it did not send is None."""

    sensor: str
    """Its name in the settings, which must suit a topic."""
    stamp_ns: int
    orientation: Floats | None
    """x y z w, from the sensor's axes to a world with z up."""
    angular_velocity: Floats | None
    """Radians a second."""
    acceleration: Floats | None
    """Metres a second squared; +g upward at rest."""


class NativeRig(NamedTuple):
    """A device's own joints, parents first."""

    name: str
    joints: tuple[str, ...]
    parents: tuple[int, ...]


@dataclass
class Capture:
    """Frames in our axes and units, about the source's own origin, oldest first."""

    bodies: list[BodyFrame] = field(default_factory=list)
    trackers: list[BodyFrame] = field(default_factory=list)
    """From a device that follows only a few points, whose bodies are to be inferred."""
    hands: list[HandFrame] = field(default_factory=list)
    faces: list[FaceFrame] = field(default_factory=list)
    leans: list[LeanFrame] = field(default_factory=list)
    objects: list[ObjectFrame] = field(default_factory=list)
    native: list[tuple[NativeRig, BodyFrame]] = field(default_factory=list)
    """The device's own joints, if the `native` setting asks for them."""
    readings: list[ImuReading] = field(default_factory=list)
    problems: list[MocapError] = field(default_factory=list)
    """One for each packet that could not be used, or trouble such as an unplugged sensor."""
    packets: int = 0
    """How many came, of any worth. It tells a silent device from a misunderstood one."""
    lost: int = 0
    """Samples that never came, by the device's own counters."""

    @property
    def has_data(self) -> bool:
        performed = self.bodies or self.trackers or self.hands or self.faces
        return bool(performed or self.objects or self.readings)

    def extend(self, later: "Capture") -> None:
        for each in dataclasses.fields(self):
            setattr(self, each.name, getattr(self, each.name) + getattr(later, each.name))
