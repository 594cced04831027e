"""How each extra tracker is strapped on, which only a known pose can tell."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from mocap_core import quat, rig
from mocap_core.arrays import Y, Z, length
from mocap_core.errors import MocapError
from mocap_core.poses import Poses
from mocap_drivers.decoding import saved_rows
from mocap_drivers.headset.offsets import Transform
from mocap_drivers.stances import STANCES

REACH = 0.4
"""Metres from its joint beyond which a tracker must be on some other part of the body."""

_TRUNK = rig.JOINTS[: rig.index("neck")]


class Worn(NamedTuple):
    serial: str
    joint: str
    pose: Transform
    confidence: float

    @property
    def key(self) -> str:
        return f"{self.serial} on {self.joint}"


class Straps:
    """Each joint as seen from its tracker."""

    def __init__(self) -> None:
        self._measured: dict[str, Transform] = {}
        self._guessed: dict[str, tuple[str, Transform]] = {}

    def joint_pose(self, tracker: Worn, head: Transform | None) -> tuple[Transform, float]:
        """Until a calibration, the performer is taken to have stood at ease when first seen."""
        if tracker.key in self._measured:
            return tracker.pose @ self._measured[tracker.key], tracker.confidence
        serial, strap = self._guessed.get(tracker.joint, ("", None))
        if strap is None or serial != tracker.serial:
            if head is None:
                return tracker.pose, rig.LOST
            rotation = _standing(head, "n").rotation(tracker.joint)
            strap = tracker.pose.inverse() @ Transform(tracker.pose.position, rotation)
            self._guessed[tracker.joint] = tracker.serial, strap
        return tracker.pose @ strap, rig.INFERRED

    def calibrate(self, head: Transform, worn: Sequence[Worn], stance: str) -> Any:
        """A tracker that is switched off keeps what was measured before."""
        body, measured = _standing(head, stance), {}
        left = quat.rotate(body.rotation("hips"), Y)
        for tracker in worn:
            to_joint = body.position(tracker.joint) - tracker.pose.position
            if (distance := float(length(to_joint)[0])) > REACH:
                raise MocapError(
                    f"tracker {tracker.serial} is {distance:.2f} m from where {tracker.joint} "
                    f"would be in the {stance.upper()} pose: is it assigned to the wrong joint?"
                )
            if tracker.joint.endswith(("leg", "foot", "toes")):
                to_joint -= left * (left @ to_joint)  # People stand with their feet any way apart
            elif tracker.joint in _TRUNK:
                to_joint[2] = 0  # A belt's own height says more than average proportions do
            joint = Transform(tracker.pose.position + to_joint, body.rotation(tracker.joint))
            measured[tracker.key] = tracker.pose.inverse() @ joint
        self._measured |= measured
        return saved_rows.pack(self._measured)

    def restore(self, saved: Any) -> None:
        rows = saved_rows.unpack(saved, 3)
        self._measured = {key: Transform(*row) for key, row in rows.items()}


def _standing(head: Transform, stance: str) -> Poses:
    """An average body, scaled to stand under this head and facing its way."""
    rotations = quat.multiply(quat.about(Z, quat.yaw(head.rotation)), STANCES[stance])
    offsets = rig.REST_OFFSETS * head.position[2] / rig.REST_HEAD_HEIGHT
    return Poses.from_rotations(offsets[0] + head.position * (1, 1, 0), rotations, offsets)
