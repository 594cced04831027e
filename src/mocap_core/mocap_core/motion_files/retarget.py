"""A clip on any human skeleton to a motion on the rig."""

from typing import NamedTuple

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, length
from mocap_core.errors import BrokenFile, MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import cmu, rest_pose, space
from mocap_core.motion_files.clip import Clip, spread
from mocap_core.motion_files.options import AUTO, NO_JOINT, BvhOptions
from mocap_core.motion_files.rest_from_motion import rest_from_motion
from mocap_core.motion_files.rigid import fit_rigid
from mocap_core.motion_files.roles import Roles, find_roles
from mocap_core.poses import Poses

_USUAL_FORWARD = {"x": "y", "y": "z", "z": "-y"}
"""By up axis: the way that most programs have a character face."""


class Findings(NamedTuple):
    """How a file was read."""

    settings: dict[str, str]
    """The value used for each of `BvhOptions`' guesses."""
    joints: dict[str, str]
    """What stands for each rig joint, in words."""
    errors: Floats
    """(frames, 22) metres from each joint to the source's; 0 where the source has none there."""
    warnings: list[str]


def retarget(whole: Clip, performer: str, options: BvhOptions) -> tuple[Motion, Findings]:
    is_cmu = cmu.is_cmu(whole)
    if is_cmu and options.restore_bones:
        whole = cmu.with_restored_bones(whole)
    skipped = options.skip_frames if options.skip_frames >= 0 else space.lead_in(whole)
    if skipped >= len(whole.times):
        raise MocapError(f"skip_frames: there are only {len(whole.times)} frames")
    moving = slice(skipped, None)

    chosen = {**(cmu.WRISTS if is_cmu else {}), **options.joints}
    roles = find_roles(whole.frames(moving).sample(), chosen)
    left_handed = roles.left_handed if options.handedness == AUTO else options.handedness == "left"
    if left_handed:
        whole = whole.mirrored()
        roles = find_roles(whole.frames(moving).sample(), chosen)
    clip = whole.frames(moving)
    sample = clip.sample()
    glimpse = roles.poses(sample)
    if not space.body_scale(glimpse) > 1e-8:
        raise BrokenFile("the skeleton's bones have no length")

    rest, reference = _reference(whole, roles, options.rest_pose)
    up, forward = _axes(glimpse, reference, options, left_handed)
    unit = space.guess_unit(glimpse, is_cmu) if options.unit == AUTO else options.unit
    metres = BvhOptions(unit=unit).metres_per_unit() or 1.0
    if reference is None:
        turns = rest_from_motion(sample, roles, up)
    else:
        turns = rest_pose.from_pose(reference)

    targets = roles.poses(clip)
    _to_our_axes(targets, np.array([forward, cross(up, forward), up]), turns, metres)
    if options.level_gaze:
        gaze = quat.rotate(targets.rotation("head"), X)
        _raise_gaze(targets, -float(np.arcsin(np.clip(np.median(gaze[:, 2]), -1, 1))))
    elif is_cmu and rest == "zero":
        _raise_gaze(targets, cmu.HEAD_PITCH)

    poses = fit_rigid(targets, space.body_scale(glimpse) * metres)
    _mark_locked_legs(poses)
    own = [role in roles.places and not roles.places[role].fraction for role in rig.JOINTS]
    errors = length(poses.positions - targets.positions)[..., 0] * own
    floor = options.floor_height()
    floor = space.guess_floor(poses) if floor is None else floor
    poses.positions[..., 2] -= floor

    settings = {
        "unit": unit,
        "up": space.axis_name(_mirrored(up, left_handed)),
        "forward": space.axis_name(_mirrored(forward, left_handed)),
        "handedness": "left" if left_handed else "right",
        "floor": f"{floor:g}",
        "skip_frames": str(skipped),
        "rest_pose": rest,
    }
    warnings = []
    if options.up == AUTO and space.upward(poses)[:, 2].max() < np.cos(np.radians(45)):
        warnings.append("the body is never upright; if it should be, set the up axis")
    motion = Motion(performer, clip.times - clip.times[0], poses)
    return motion, Findings(settings, _described(clip, roles), errors, warnings)


def _to_our_axes(poses: Poses, basis: Floats, turns: Floats, metres: float) -> None:
    """In place and a joint at a time, since a long clip has no room for copies."""
    turned = quat.from_matrix(basis)
    for joint, turn in zip(rig.JOINTS, turns, strict=True):
        position, rotation = poses.position(joint), poses.rotation(joint)
        position[:] = position @ basis.T * metres
        rotation[:] = quat.multiply(turned, quat.multiply(rotation, turn))


def _reference(clip: Clip, roles: Roles, choice: str) -> tuple[str, Poses | None]:
    """A frame in which the body stands at rest, if the file has one."""
    for name, frame in (("zero", clip.zero_pose()), ("first_frame", clip.frames(slice(1)))):
        pose = roles.poses(frame)
        # A first frame that is part of the motion only happens to look like a rest pose.
        is_made = name == "zero" or space.lead_in(clip) > 0 or len(clip.times) == 1
        if choice == name or (choice == AUTO and is_made and rest_pose.is_standing(pose)):
            return name, pose
    return "motion", None


def _axes(
    poses: Poses, reference: Poses | None, options: BvhOptions, mirrored: bool
) -> tuple[Floats, Floats]:
    """Up and forward. The options name the file's axes, as they were before any mirroring."""
    rest_up: str | None = None
    rest_forward = ""
    if reference is not None:
        axes = rest_pose.body_axes(reference)
        rest_up, rest_forward = (space.axis_name(quat.rotate(axes, each)) for each in (Z, X))
    if options.up == AUTO:
        up = space.AXES[space.guess_up(poses, rest_up)]
    else:
        up = _mirrored(space.AXES[options.up], mirrored)
    up_name = space.axis_name(up)
    if options.forward == AUTO:
        agrees = up_name == rest_up and rest_forward[-1] != up_name[-1]
        return up, space.AXES[rest_forward if agrees else _USUAL_FORWARD[up_name[-1]]]
    if options.forward[-1] == up_name[-1]:
        raise MocapError(f"forward: {options.forward} is along the up axis; set up as well")
    return up, _mirrored(space.AXES[options.forward], mirrored)


def _mirrored(direction: Floats, mirrored: bool) -> Floats:
    return np.array([-direction[0], *direction[1:]]) if mirrored else direction


def _raise_gaze(poses: Poses, angle: float) -> None:
    poses.rotation("head")[:] = quat.multiply(poses.rotation("head"), quat.about(Y, -angle))


def _mark_locked_legs(poses: Poses) -> None:
    """An upper-body suit exports legs that swing with the pelvis. They were not measured."""
    local = kinematics.to_local(poses.rotations[spread(len(poses))])
    moves = quat.angle_between(local, local[0]).max(axis=0)
    legs = rig.index("left_upper_leg")
    if min(moves[0], moves[1:legs].max()) > np.radians(1) and moves[legs:].max() < 1e-3:
        poses.confidences[:, legs:] = np.minimum(poses.confidences[:, legs:], rig.INFERRED)


def _described(clip: Clip, roles: Roles) -> dict[str, str]:
    def name(joint: int) -> str:
        return clip.names[joint] or f"the end of {clip.names[clip.parents[joint]]}"

    words = dict.fromkeys(rig.JOINTS, NO_JOINT)
    for role, place in roles.places.items():
        words[role] = name(place.joint)
        if place.fraction:
            words[role] = f"{place.fraction:.0%} from {name(place.joint)} to {name(place.toward)}"
    return words
