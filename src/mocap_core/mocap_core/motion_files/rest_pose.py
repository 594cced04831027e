"""Finds how each of a source's joints is turned when the body stands in the rig's T-pose.

Each result is (22, 4). A source joint's world rotation times its row is the rig's rotation.
"""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, dot, length, unit
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.roles import LIMB_JOINTS, TRUNK, Roles
from mocap_core.motion_files.space import AXES, axis_name, upward
from mocap_core.poses import Poses

_OUTWARD = {"left": Y, "right": -Y}


def body_axes(pose: Poses) -> Floats:
    """The rotation from our axes to those of a standing body, given as one frame."""
    up = _snapped(upward(pose)[0], 20)
    return _frame(Z, up, Y, _snapped(_leftward(pose, ("upper_leg", "upper_arm"))[0], 3))


def is_standing(pose: Poses) -> bool:
    """Whether one frame is a T-, A- or I-pose, rather than bones laid along their own axes."""
    at = quat.rotate(quat.inverse(body_axes(pose)), pose.positions[0] - pose.positions[0, 0])
    known = pose.confidences[0] > rig.LOST
    bones = unit(at - at[list(rig.PARENTS)])

    def bone(joint: str) -> Floats | None:
        return bones[rig.index(joint)] if known[rig.index(joint)] else None

    for part in ("lower_leg", "foot", "toes", "lower_arm", "hand"):
        left, right = bone(f"left_{part}"), bone(f"right_{part}")
        if left is not None and right is not None and left @ (right * [1, -1, 1]) < 0.95:
            return False
        for side, direction in (("left", left), ("right", right)):
            if direction is None:
                continue
            if part in ("lower_leg", "foot"):
                sound = direction[2] < -0.85
            elif part == "toes":
                sound = direction[0] > 0.3
            else:
                sound = direction[2] < 0.4 and direction @ _OUTWARD[side] > -0.2
            if not sound:
                return False
    return all(direction[2] > 0.5 for direction in map(bone, TRUNK[2:]) if direction is not None)


def from_pose(pose: Poses) -> Floats:
    """From one frame of a standing body: its limbs are swung straight out and straight down."""
    axes = body_axes(pose)
    at = quat.rotate(quat.inverse(axes), pose.positions[0])
    known = pose.confidences[0] > rig.LOST
    swings = quat.identity(rig.COUNT)
    for side in rig.SIDES:
        for kind, direction in (("arm", _OUTWARD[side]), ("leg", -Z)):
            upper, middle, end = (rig.index(f"{side}_{part}") for part in LIMB_JOINTS[kind])
            swing = quat.IDENTITY
            for joint, child in ((upper, middle), (middle, end)):
                if known[child]:
                    further = quat.between(quat.rotate(swing, direction), at[child] - at[joint])
                    swing = quat.multiply(further, swing)
                swings[joint] = swings[child] = swing
        foot, toes = rig.index(f"{side}_foot"), rig.index(f"{side}_toes")
        toward_toes = unit(at[toes] - at[foot]) if known[toes] else X
        swings[foot] = swings[toes] = _foot_swing(toward_toes, swings[foot])
    return quat.multiply(quat.inverse(pose.rotations[0]), quat.multiply(axes, swings))


def _foot_swing(toward_toes: Floats, shin: Floats) -> Floats:
    """A splayed leg may take its foot along, as CMU's does, or leave it flat on the floor."""
    if abs(quat.rotate(quat.inverse(shin), toward_toes)[1]) < 0.25 * abs(toward_toes[1]):
        return shin
    return quat.between(X, toward_toes * [1, 1, 0]) if toward_toes[0] > 0 else quat.IDENTITY


def from_motion(clip: Clip, roles: Roles, up: Floats) -> Floats:
    """For a file that never shows a standing pose.

    Each bone gives one of its joint's axes. The other comes from how bodies move: knees and elbows
    are hinges, the trunk's left stays near the line of the hips or shoulders, feet are put down
    flat. That is approximate, so it is rounded to an axis of the joint where one is near.
    """
    poses = roles.poses(clip)
    turns = quat.identity(rig.COUNT)

    def seen_from(joint: str, directions: Floats) -> Floats:
        return unit(quat.rotate(quat.inverse(poses.rotation(joint)), directions).mean(axis=0))

    def bone(joint: str) -> Floats:
        """(frames, 3) along the joint's own bone, or else along its parent's."""
        index = rig.index(joint)
        child = rig.JOINTS[rig.PARENTS.index(index)] if index in rig.PARENTS else None
        if child in roles.places:
            return unit(poses.position(str(child)) - poses.position(joint))
        if joint in roles.tips:
            beyond = clip.positions[:, roles.tips[joint]] - poses.position(joint)
            if length(beyond).mean() > 1e-3 * length(clip.offsets).max():
                return unit(beyond)
        return bone_into(joint)

    def bone_into(joint: str) -> Floats:
        parent = rig.JOINTS[rig.PARENTS[rig.index(joint)]]
        return (
            upward(poses)
            if joint == "hips"
            else unit(poses.position(joint) - poses.position(parent))
        )

    def settle(joint: str, along: Floats, other: Floats, estimate: Floats, slack: float) -> None:
        axis = _snapped(seen_from(joint, bone(joint)), slack)
        second = _snapped(unit(estimate - axis * dot(axis, estimate)), 40)
        turns[rig.index(joint)] = _frame(along, axis, other, second)

    def turned(joint: str, direction: Floats) -> Floats:
        """(frames, 3) where a direction of a settled joint points."""
        return quat.rotate(poses.rotation(joint), quat.rotate(turns[rig.index(joint)], direction))

    for joint in (joint for joint in TRUNK if joint in roles.places):
        lines = ("upper_leg", "upper_arm") if joint in TRUNK[:2] else ("upper_arm", "upper_leg")
        settle(joint, Z, Y, seen_from(joint, _leftward(poses, lines)), 35)

    for side, outward in _OUTWARD.items():
        if (collar := f"{side}_shoulder") in roles.places:
            settle(collar, outward, X, seen_from(collar, turned("upper_chest", X)), 35)
        for kind, along, hinge in (("arm", outward, cross(outward, X)), ("leg", -Z, Y)):
            upper, middle, end = (f"{side}_{part}" for part in LIMB_JOINTS[kind])
            if end not in roles.places:
                continue
            # A limb that never bends shows no hinge; then it is taken to be untwisted.
            base = "upper_chest" if kind == "arm" else "hips"
            untwisted = quat.rotate(
                quat.between(turned(base, along), bone(upper)), turned(base, hinge)
            )
            bends = cross(bone(upper), bone(middle)) + 0.05 * untwisted
            settle(upper, along, hinge, seen_from(upper, bends), 0)
            # Forearms twist, but exporters lay out all the bones of a limb alike.
            alike = dot(seen_from(upper, bone(upper)), seen_from(middle, bone(middle))) > 0.99
            habit = 0.9 * alike * quat.rotate(turns[rig.index(upper)], hinge)
            settle(middle, along, hinge, seen_from(middle, turned(upper, hinge)) + habit, 0)
            if kind == "arm":
                thumbward = turned(middle, X)
                if end in roles.thumbs:
                    thumbward = clip.positions[:, roles.thumbs[end]] - poses.position(end)
                settle(end, along, X, seen_from(end, thumbward), 35)
                continue
            planted = _planted(poses.position(end), bone(middle), up)
            for joint in (end, f"{side}_toes"):
                sole = _snapped(seen_from(joint, planted * up), 6)
                left = _snapped(seen_from(joint, turned(middle, Y)), 30)
                turns[rig.index(joint)] = _frame(Y, left, Z, sole)
    return turns


def _planted(ankle: Floats, shin: Floats, up: Floats) -> Floats:
    """(frames, 1) true where the foot is likeliest to be flat: low, under an upright shin."""
    height = dot(ankle, up)
    unrest = (height - height.min()) / (np.ptp(height) or 1) + dot(shin, up)
    return np.where(unrest <= np.percentile(unrest, 25), 1.0, 0.0)


def _leftward(poses: Poses, parts: tuple[str, ...]) -> Floats:
    """(frames, 3) across the first of these pairs of joints that the body has."""

    def has(joint: str) -> bool:
        return bool(poses.confidence(joint)[0] > rig.LOST)

    for part in parts:
        if has(f"left_{part}") and has(f"right_{part}"):
            return unit(poses.position(f"left_{part}") - poses.position(f"right_{part}"))
    for part in parts:
        for side, outward in _OUTWARD.items():
            if has(f"{side}_{part}"):
                away = poses.position(f"{side}_{part}") - poses.position("hips")
                return unit(away - upward(poses) * dot(away, upward(poses))) * outward[1]
    return np.tile(X, (len(poses), 1))


def _snapped(direction: Floats, degrees: float) -> Floats:
    axis = AXES[axis_name(direction)]
    return axis if axis @ direction > np.cos(np.radians(degrees)) else direction


def _frame(first: Floats, first_to: Floats, second: Floats, second_to: Floats) -> Floats:
    """The rotation that takes `first` to `first_to`, and `second` as near to `second_to` as can be."""
    swing = quat.between(first, first_to)
    axis, swung = quat.rotate(swing, first), quat.rotate(swing, second)
    twist = np.arctan2(cross(swung, second_to) @ axis, swung @ second_to)
    return quat.multiply(quat.about(axis, twist), swing)
