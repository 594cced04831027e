"""A humanoid avatar's bones, whose rest rotations can be anything, as the rig's joints.

A *rest* is (22, 4): each bone's world rotation when the avatar is in a T-pose facing +x. A wrong
one turns a joint's axes but never moves it, since its children's offsets turn back by as much.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Y, Z, dot, length, unit
from mocap_core.errors import MocapError

PLAIN = quat.identity(rig.COUNT)
"""The rest of a normalised avatar, such as any VRM 0."""

SHORTEST = 1e-4
"""Metres. A shorter offset was left out by its sender."""

_PARENTS = np.array(rig.PARENTS)
_DIRECTIONS = unit(rig.REST_OFFSETS)
_THIGHS = rig.pair("upper_leg")
_LEGS = [rig.index(f"{side}_{end}") for side in rig.SIDES for end in ("lower_leg", "foot")]
_ARMS = [rig.index(f"{side}_{end}") for side in rig.SIDES for end in ("lower_arm", "hand")]
_LIMBS = np.array(_LEGS + _ARMS)
"""The ends of the long bones, whose directions in a T-pose are the same for every avatar."""
_TOES = rig.pair("toes")

_STRAIGHT = math.cos(math.radians(20))
_POSED = math.radians(35)
"""How far from the pose asked for a calibrating performer's limb may be."""

_HABIT = 0.4
"""Exporters lay out neighbouring bones alike. This much keeps to the parent's axes until they
would mean a twist of about 70 degrees."""


def _quarter_turns() -> Floats:
    axes = [*np.eye(3), *-np.eye(3)]
    pairs = ((a, b) for a, b in itertools.product(axes, axes) if not a @ b)
    return quat.from_matrix(np.array([[a, b, np.cross(a, b)] for a, b in pairs]))


_QUARTER_TURNS = _quarter_turns()


class Bones(NamedTuple):
    """An avatar in our axes and units, with a row for each of the rig's joints."""

    hips: Floats
    """(..., 3) in the world."""
    rotations: Floats
    """(..., 22, 4) in the world. A bone that was not sent has its parent's."""
    offsets: Floats
    """(22, 3) in the axes of the parent bone; zero where unknown."""
    sent: Bools
    """(22,)."""

    def frame(self, index: int) -> "Bones":
        return self._replace(hips=self.hips[index], rotations=self.rotations[index])

    @property
    def measured(self) -> Bools:
        """(22,) which offsets are known."""
        return length(self.offsets)[:, 0] > SHORTEST

    @property
    def scale(self) -> float:
        """Its size over the average adult's: by its legs, or else its arms, or else 1."""
        for limbs in (_LEGS, _ARMS):
            if self.measured[limbs].all():
                return float(
                    length(self.offsets[limbs]).sum() / length(rig.REST_OFFSETS[limbs]).sum()
                )
        return 1.0


def bone_name(joint: str) -> str:
    """Its name in Unity's `HumanBodyBones`: `left_upper_arm` is `LeftUpperArm`."""
    return joint.title().replace("_", "")


def on_rig(bones: Bones, rest: Floats) -> tuple[Floats, Floats]:
    """The rig's world rotations (..., 22, 4) and offsets (22, 3). Unknown bones are average."""
    offsets, missing = quat.rotate(rest[_PARENTS], bones.offsets), ~bones.measured
    if missing[_LIMBS].all():
        missing[:] = True
    else:  # A spine or a collar bone may really start where its parent does.
        can_be_zero = bones.sent.copy()
        can_be_zero[[*_LIMBS, *_TOES]] = False
        missing &= ~can_be_zero
    offsets[missing] = rig.REST_OFFSETS[missing] * bones.scale
    return quat.multiply(bones.rotations, quat.inverse(rest)), offsets


def is_plain(rest: Floats) -> bool:
    return np.array_equal(rest, PLAIN)


def fits(rest: Floats, bones: Bones) -> bool:
    """Whether this rest would hold the avatar's arms out and its legs down."""
    ends = _LIMBS[bones.measured[_LIMBS]]
    directions = unit(quat.rotate(rest[_PARENTS[ends]], bones.offsets[ends]))
    return bool((dot(directions, _DIRECTIONS[ends]) > _STRAIGHT).all())


def guess_rest(bones: Bones) -> Floats:
    """From any pose, or several. Offsets show which way each bone points, but not its roll.

    That is taken to be the quarter turn which twists it least against its parent.
    """
    if fits(PLAIN, bones):
        return PLAIN
    rest, world = PLAIN.copy(), bones.rotations.reshape(-1, rig.COUNT, 4)
    for joint, parent in enumerate(rig.PARENTS):
        if joint and not bones.sent[joint]:
            rest[joint] = rest[parent]
            continue
        choices = np.vstack([_QUARTER_TURNS, rest[max(parent, 0)]])
        turned = quat.multiply(world[:, joint, None], quat.inverse(choices))
        if joint:
            above = quat.multiply(world[:, parent, None], quat.inverse(rest[parent]))
            score = np.mean(dot(turned, above)[..., 0] ** 2, axis=0)
            score[-1] += _HABIT
        else:
            score = np.mean(quat.rotate(turned, Z)[..., 2], axis=0)
            score -= quat.rotate(choices, unit(bones.offsets[_THIGHS].sum(axis=0)))[:, 2] / 2
        for own, wanted in _pointers(bones, joint):
            score += 4 * quat.rotate(choices, own) @ wanted
        rest[joint] = _straightened(choices[score.argmax()], bones, joint)
    return rest


def measure_rest(bones: Bones, stance: Floats) -> Floats:
    """From one frame in which the rig's rotations are about `stance`, facing any way."""
    guess = guess_rest(bones)
    rotations, offsets = on_rig(bones, guess)
    across = quat.rotate(rotations[0], offsets[_THIGHS[0]] - offsets[_THIGHS[1]])
    posed = quat.multiply(quat.about(Z, math.atan2(-across[0], across[1])), stance)
    positions = kinematics.forward(np.zeros(3), rotations, offsets)
    for end in _LIMBS[bones.measured[_LIMBS]]:
        start = _PARENTS[end]
        wanted = quat.rotate(posed[start], _DIRECTIONS[end])
        angle = math.acos(np.clip(unit(positions[end] - positions[start]) @ wanted, -1, 1))
        if angle > _POSED:
            raise MocapError(
                f"{rig.JOINTS[start]} is {math.degrees(angle):.0f} degrees from the pose"
            )
    rest = quat.multiply(quat.inverse(posed), bones.rotations)
    # Nobody stands exactly so, and a plain avatar would only be made worse by it.
    if is_plain(guess) and quat.angle_between(rest, PLAIN)[bones.sent].max() < math.pi / 4:
        return PLAIN
    for joint, parent in enumerate(rig.PARENTS):
        is_own = bones.sent[joint] or not joint
        rest[joint] = _straightened(rest[joint], bones, joint) if is_own else rest[parent]
    return rest


def _pointers(bones: Bones, joint: int) -> list[tuple[Floats, Floats]]:
    """Directions in the bone's own axes, each with about where it points in a T-pose."""
    if not joint:
        left, right = bones.offsets[_THIGHS]
        return [(unit(left - right), Y), (unit(bones.offsets[rig.index("spine")]), Z / 4)]
    children = np.flatnonzero(joint == _PARENTS)
    return [(unit(bones.offsets[child]), _DIRECTIONS[child]) for child in children]


def _straightened(rest: Floats, bones: Bones, joint: int) -> Floats:
    """Swung so that a long bone points exactly as in a T-pose, or the hips lie exactly across."""
    if joint and joint not in _PARENTS[_LIMBS]:
        return rest
    own, wanted = _pointers(bones, joint)[0]
    return quat.multiply(quat.between(quat.rotate(rest, own), wanted), rest)
