"""Works out a clip's unit, its axes, its floor and where the real motion starts."""

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, X, Y, Z, dot, length, unit
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.options import UNITS
from mocap_core.poses import Poses

AXES = {"x": X, "y": Y, "z": Z, "-x": -X, "-y": -Y, "-z": -Z}

# Heights of the head joint, in metres, at which a unit is believed. Metric ranges let in children
# and giants. Inches get less room, or any skeleton in arbitrary units would pass for one.
_BELIEVABLE = {"m": (0.85, 2.2), "cm": (0.85, 2.2), "mm": (0.85, 2.2), "inch": (1.2, 1.95)}
_BELIEVABLE_CMU = {"cmu": (0.85, 2.2)}

_LOWEST_JOINT = float(Poses.t_pose().positions[:, 2].min())
_ON_THE_FLOOR = (-0.03, 0.06)
"""The file's own floor is kept if the feet's lowest joint rests this far above it, in metres."""

_LONGEST_LEAD_IN = 8


def axis_name(direction: Floats) -> str:
    return max(AXES, key=lambda name: float(AXES[name] @ direction))


def body_scale(poses: Poses) -> float:
    """This body's size over the average adult's, from the bones that stack up to its height."""
    known = poses.confidences[0] > rig.LOST
    bones = length(poses.positions - poses.positions[:, rig.PARENTS])[..., 0].mean(axis=0)
    average = length(rig.REST_OFFSETS)[:, 0]
    weights = np.zeros(rig.COUNT)
    weights[1 : rig.index("head") + 1] = 1
    for side in rig.SIDES:
        weights[[rig.index(f"{side}_lower_leg"), rig.index(f"{side}_foot")]] = 0.5
        weights[[rig.index(f"{side}_lower_arm"), rig.index(f"{side}_hand")]] = 0.01
    weights *= known & known[list(rig.PARENTS)]
    return float(bones @ weights / (average @ weights or 1))


def guess_unit(poses: Poses, is_cmu: bool) -> str:
    """A unit's name, or else the metres per unit that make the body an average adult."""
    scale = body_scale(poses)
    for name, (low, high) in {**_BELIEVABLE, **(_BELIEVABLE_CMU if is_cmu else {})}.items():
        if low <= scale * rig.REST_HEAD_HEIGHT * UNITS[name] <= high:
            return name
    return f"{1 / scale:.4g}"


def upward(poses: Poses) -> Floats:
    """(frames, 3) the direction from the feet, or else the hips, to the top of the trunk."""
    known = [joint for joint in rig.JOINTS if poses.confidence(joint)[0] > rig.LOST]
    feet = [joint for joint in known if joint.endswith("foot")] or ["hips"]
    top = next(joint for joint in ("head", "upper_chest", "hips") if joint in known)
    return unit(poses.position(top) - np.mean([poses.position(foot) for foot in feet], axis=0))


def guess_up(poses: Poses, rest_up: str | None) -> str:
    """The axis that the body stands along, or the rest pose's if it lies on that axis's floor."""
    standing = upward(poses).mean(axis=0)
    points = poses.positions[:, poses.confidences[0] > rig.LOST] / body_scale(poses)

    def evidence(name: str) -> float:
        heights = dot(points, AXES[name])[..., 0]
        lowest = heights.min(axis=1)
        on_floor = lowest.min() > -0.1 and np.median(lowest) < 0.15
        lying = on_floor and name == rest_up and np.median(heights[:, 0]) < 0.25
        return float(
            standing @ AXES[name]
            + 0.9 * on_floor
            + lying
            + 0.2 * (name == (rest_up or "y"))
            - 0.4 * name.startswith("-")
        )

    return max(AXES, key=evidence)


def sole_height(poses: Poses) -> float:
    """The height at which z-up poses in metres stand."""
    # Where the lowest joint usually rests, unless it is mostly in the air. Glitches go lower.
    rarely, usually = np.percentile(poses.positions[..., 2].min(axis=1), (1, 10))
    return float(min(usually, rarely + 0.03)) - _LOWEST_JOINT


def guess_floor(poses: Poses) -> float:
    """The height to subtract from z-up poses in metres."""
    soles, (low, high) = sole_height(poses), _ON_THE_FLOOR
    return 0.0 if low <= soles + _LOWEST_JOINT <= high else round(soles, 3)


def lead_in(clip: Clip) -> int:
    """How many frames come before the motion: an added T-pose, and any that settle after it.

    They show as steps far larger than those that follow.
    """
    start = clip.frames(slice(3 * _LONGEST_LEAD_IN))
    steps = length(np.diff(start.positions, axis=0))[..., 0].mean(axis=1)
    if len(steps) < 2:
        return 0
    size = float(np.ptp(start.positions[0], axis=0).max())
    early = min(_LONGEST_LEAD_IN, len(steps) // 2)
    usual = float(np.median(steps[early:]))
    local = kinematics.to_local(start.rotations[:2], clip.parents)
    first, second = (quat.angle_between(local, quat.IDENTITY) > 1e-4).sum(axis=1)
    # A frame with hardly a joint turned was not captured, so a smaller step gives it away.
    jump = 2 * usual + 0.005 * size if first < second / 2 else 4 * usual + 0.02 * size
    jumps = np.flatnonzero(steps[:early] > jump)
    if not len(jumps) or steps[: jumps[0]].sum() > 1e-4 * size:
        return 0
    unsettled = steps[:early] > 3 * usual + 0.002 * size
    after = int(jumps[0]) + 1
    return int(np.flatnonzero(unsettled)[-1]) + 1 if unsettled[after : after + 1].any() else after
