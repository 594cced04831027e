"""Finds the rest pose of a file that never shows one, as when every bone lies along its own x.

Each bone gives one of its joint's axes. The other comes from how bodies move: knees and elbows are
hinges, the trunk's left stays near the line of the hips or shoulders, and feet are put down flat.
That is approximate, so it is rounded to one of the joint's own axes where one is near.
"""

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, X, Y, Z, cross, dot, length, unit
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.rest_pose import OUTWARD, aligning, leftward, snapped
from mocap_core.motion_files.roles import LIMB_JOINTS, TRUNK, Roles
from mocap_core.motion_files.space import upward

_LOOSE_DEGREES = 40
"""Bones of the trunk and hands need not lie along an axis; a limb's long bones are taken as is."""


def rest_from_motion(clip: Clip, roles: Roles, up: Floats) -> Floats:
    """(22, 4), as `rest_pose.from_pose` gives."""
    body = _Body(clip, roles)
    for joint in TRUNK:
        if joint in roles.places:
            body.settle_trunk(joint)
    for side in rig.SIDES:
        if f"{side}_hand" in roles.places:
            body.settle_arm(side)
        if f"{side}_foot" in roles.places:
            body.settle_leg(side, up)
    return body.turns


class _Body:
    """Joints are settled parents first, since each leans on the one above."""

    def __init__(self, clip: Clip, roles: Roles) -> None:
        self._clip, self._roles, self._poses = clip, roles, roles.poses(clip)
        self.turns = quat.identity(rig.COUNT)

    def settle_trunk(self, joint: str) -> None:
        lines = ("upper_leg", "upper_arm") if joint in TRUNK[:2] else ("upper_arm", "upper_leg")
        self._settle(joint, Z, Y, self._seen_from(joint, leftward(self._poses, lines)))

    def settle_arm(self, side: str) -> None:
        collar, hand, outward = f"{side}_shoulder", f"{side}_hand", OUTWARD[side]
        self._settle(collar, outward, X, self._seen_from(collar, self._turned("upper_chest", X)))
        self._settle_long_bones(side, "arm", "upper_chest", outward, cross(outward, X))
        thumbward = self._turned(f"{side}_lower_arm", X)
        if (thumb := self._roles.thumbs.get(hand)) is not None:
            thumbward = self._clip.positions[:, thumb] - self._poses.position(hand)
        self._settle(hand, outward, X, self._seen_from(hand, thumbward))

    def settle_leg(self, side: str, up: Floats) -> None:
        self._settle_long_bones(side, "leg", "hips", -Z, Y)
        shin, foot = f"{side}_lower_leg", f"{side}_foot"
        # A foot is likeliest to be flat when it is low, under an upright shin.
        height = dot(self._poses.position(foot), up)
        unrest = (height - height.min()) / (np.ptp(height) or 1) + dot(self._bone(shin), up)
        planted = unrest <= np.percentile(unrest, 25)
        for joint in (foot, f"{side}_toes"):
            sole = snapped(self._seen_from(joint, planted * up), 6)
            left = snapped(self._seen_from(joint, self._turned(shin, Y)), _LOOSE_DEGREES)
            self.turns[rig.index(joint)] = aligning(Y, left, Z, sole)

    def _settle_long_bones(
        self, side: str, kind: str, base: str, along: Floats, hinge: Floats
    ) -> None:
        upper, middle, _ = (f"{side}_{part}" for part in LIMB_JOINTS[kind])
        first, second = self._bone(upper), self._bone(middle)
        # A limb that hardly bends shows no hinge; then it is taken to be untwisted.
        swing = quat.between(self._turned(base, along), first)
        untwisted = quat.rotate(swing, self._turned(base, hinge))
        bends = cross(first, second)
        axis = self._seen_from(upper, bends * length(bends) + 0.25 * untwisted)
        self._settle(upper, along, hinge, axis, slack=0)
        # Forearms twist, but exporters lay out all the bones of a limb alike.
        alike = dot(self._seen_from(upper, first), self._seen_from(middle, second)) > 0.99
        habit = 0.9 * alike * quat.rotate(self.turns[rig.index(upper)], hinge)
        axis = self._seen_from(middle, self._turned(upper, hinge)) + habit
        self._settle(middle, along, hinge, axis, slack=0)

    def _settle(
        self, joint: str, along: Floats, other: Floats, seen: Floats, slack: float = _LOOSE_DEGREES
    ) -> None:
        """In the T-pose the bone points `along`, and what the joint sees as `seen` is `other`."""
        axis = snapped(self._seen_from(joint, self._bone(joint)), slack)
        second = snapped(unit(seen - axis * dot(axis, seen)), _LOOSE_DEGREES)
        self.turns[rig.index(joint)] = aligning(along, axis, other, second)

    def _seen_from(self, joint: str, directions: Floats) -> Floats:
        """The mean of world directions (frames, 3), in the source joint's own axes."""
        return unit(quat.rotate(quat.inverse(self._poses.rotation(joint)), directions).mean(axis=0))

    def _turned(self, joint: str, direction: Floats) -> Floats:
        """(frames, 3) where a settled joint takes one of the T-pose's directions."""
        own = quat.rotate(self.turns[rig.index(joint)], direction)
        return quat.rotate(self._poses.rotation(joint), own)

    def _bone(self, joint: str) -> Floats:
        """(frames, 3) along the joint's own bone, or else along its parent's."""
        poses, index = self._poses, rig.index(joint)
        start = poses.position(joint)
        if joint == "hips":  # The spine may leave the pelvis at any angle.
            has_back = "chest" in self._roles.places
            return unit(poses.position("chest") - start) if has_back else upward(poses)
        if (
            index in rig.PARENTS
            and (child := rig.JOINTS[rig.PARENTS.index(index)]) in self._roles.places
        ):
            return unit(poses.position(child) - start)
        if joint in self._roles.tips:
            beyond = self._clip.positions[:, self._roles.tips[joint]] - start
            if length(beyond).mean() > 1e-3 * length(self._clip.offsets[1:]).max():
                return unit(beyond)
        return unit(start - poses.positions[:, rig.PARENTS[index]])
