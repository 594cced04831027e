"""Finds the arms and legs of a skeleton, by name where it can and by shape where it cannot."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import TINY, cross, dot, length, unit
from mocap_core.motion_files.clip import END_SITE, Clip
from mocap_core.motion_files.joint_names import Label


class _Shape(NamedTuple):
    """An adult's limb. Lengths are fractions of its two long bones together."""

    upper_to_lower: float
    before: float
    """The collar bone, or half the pelvis."""
    after: float
    """From the wrist or ankle to the tip."""


_SHAPES = {"arm": _Shape(1.15, 0.28, 0.25), "leg": _Shape(1.0, 0.13, 0.22)}
_NAME_BONUS = 6.0
_WORST_COST = 30.0
"""Costs are squared deviations from `_SHAPES`, in units of the spread between skeletons."""
_LONGEST_CHAIN = 16
_TOES_REACH, _SHORTEST_FOOT = 0.17, 0.05
"""From the ankle, as fractions of the leg."""


class Limb(NamedTuple):
    chain: list[int]
    """From the trunk's joint to the tip."""
    upper: int
    middle: int
    end: int
    cost: float


Limbs = dict[tuple[rig.Side, str], Limb]
"""By side, and "arm" or "leg"."""


class LimbFinder:
    def __init__(self, clip: Clip, labels: list[Label]) -> None:
        self._clip, self._labels = clip, labels
        bones = length(clip.positions - clip.positions[:, [0, *clip.parents[1:]]])[..., 0]
        self._bones = bones.mean(axis=0)
        self.loose = bones.std(axis=0) > 0.1 * self._bones + 1e-6 * self._bones.max()
        """Joints that slide about their parent: IK targets, props, or hips over a fixed root."""
        for joint, name in enumerate(clip.names):
            if name == END_SITE:  # Daz, for one, puts some of them nowhere near the bone's end.
                nearby = self._bones[clip.ancestry(joint)[1:3]].max()
                self._bones[joint] = min(self._bones[joint], 2 * nearby)
        self._reach = self._bones.copy()
        self._next: dict[int, int] = {}
        for joint in reversed(range(len(labels))):
            if onward := self._branches(joint):
                self._next[joint] = max(onward, key=self._worth)
                self._reach[joint] += self._reach[self._next[joint]]

    def find(self) -> Limbs:
        limbs = {**self._named("leg"), **self._named("arm")}
        missing = [kind for kind in ("leg", "arm") if all(key[1] != kind for key in limbs)]
        for kind, pair in self._by_shape(missing, limbs):
            left, right = pair
            others = {key: limb for key, limb in limbs.items() if key[1] == "leg"}
            if self._wrong_way_round(kind, left, right, others):
                left, right = right, left
            limbs["left", kind], limbs["right", kind] = left, right
        return limbs

    def toes(self, leg: Limb) -> int | None:
        """The joint nearest to where the ball of the foot should be."""
        clip = self._clip
        size = clip.distance(leg.upper, leg.middle) + clip.distance(leg.middle, leg.end)
        reaches = {
            joint: clip.distance(leg.end, joint) / size
            for joint in leg.chain[leg.chain.index(leg.end) + 1 :]
        }

        def cost(joint: int) -> float:
            named = self._labels[joint].part == "toes"
            is_tip = clip.names[joint] == END_SITE or self._labels[joint].part == "tip"
            return abs(reaches[joint] - _TOES_REACH) + 0.05 * (is_tip - named)

        ahead = (joint for joint, reach in reaches.items() if reach > _SHORTEST_FOOT)
        return min(ahead, key=cost, default=None)

    def leg_handedness(self, left: Limb, right: Limb) -> float:
        """Near 1 if toes and knees point to the front, near -1 if `left` is on the right."""
        at = self._clip.positions
        across = unit(at[:, left.upper] - at[:, right.upper])
        votes = 0.0
        for leg in (left, right):
            thigh, shin = at[:, leg.middle] - at[:, leg.upper], at[:, leg.end] - at[:, leg.middle]
            votes += float(dot(cross(unit(thigh), unit(shin)), across).mean())
            foot = at[:, self.toes(leg) or leg.end] - at[:, leg.end]
            votes += float(dot(cross(unit(foot), unit(shin)), across).mean())
        return votes / 2

    def _branches(self, joint: int) -> list[int]:
        return [
            child for child in self._clip.children[joint] if self._labels[child].part != "helper"
        ]

    def _worth(self, joint: int) -> float:
        """How likely a limb is to go on through this joint. Thumbs and props lead aside."""
        aside = self.loose[joint] or "thumb" in self._clip.names[joint].lower()
        return float(self._reach[joint]) * (0.1 if aside else 1)

    def _descend(self, joint: int) -> list[int]:
        chain = [joint]
        while chain[-1] in self._next and len(chain) < _LONGEST_CHAIN:
            chain.append(self._next[chain[-1]])
        return chain

    def _named(self, kind: str) -> Limbs:
        clip, labels = self._clip, self._labels
        anchors = {}
        for side in rig.SIDES:
            named = [j for j, label in enumerate(labels) if label[:2] == (side, kind) and j]
            if certain := [joint for joint in named if labels[joint].certain]:
                anchors[side] = max(certain)
            elif named:
                anchors[side] = max(named, key=self._worth)
        limbs: Limbs = {}
        for side, anchor in anchors.items():
            if len(anchors) == 2:
                trunk = clip.fork(*anchors.values())
            else:
                above = clip.ancestry(anchor)[1:]
                forks = (j for j in above if labels[j].side != side and len(clip.children[j]) > 1)
                trunk = next(forks, 0)
            chain = clip.path(trunk, anchor)[:-1] + self._descend(anchor)
            if limb := self._fit(chain[-2 * _LONGEST_CHAIN :], kind):
                limbs[side, kind] = limb
        return limbs

    def _by_shape(self, kinds: list[str], known: Limbs) -> Iterator[tuple[str, list[Limb]]]:
        """Limbs are the longest branches that come in matching pairs."""
        if not kinds:
            return
        taken = {j for limb in known.values() for j in self._clip.subtree(limb.chain[1])}
        longest = max((self._reach[limb.chain[1]] for limb in known.values()), default=0)
        found: list[dict[str, list[Limb]]] = []
        for twins in sorted(self._twins(), key=lambda pair: -self._reach[pair[0]]):
            if len(found) == len(kinds) or self._reach[twins[0]] < 0.4 * longest:
                break
            chains = [[self._clip.parents[joint], *self._descend(joint)] for joint in twins]
            if taken & {joint for chain in chains for joint in chain[1:]}:
                continue
            fits = {kind: [self._fit(chain, kind) for chain in chains] for kind in kinds}
            if whole := {kind: [a, b] for kind, (a, b) in fits.items() if a and b}:
                found.append(whole)
                taken |= self._clip.subtree(twins[0]) | self._clip.subtree(twins[1])
                longest = max(longest, self._reach[twins[0]])

        def cost(order: list[str]) -> float:
            total = sum(
                fits[kind][0].cost if kind in fits else 2 * _WORST_COST
                for kind, fits in zip(order, found, strict=False)
            )
            if len(found) < 2:
                return total
            # Legs are usually the longer pair, and nearly always the pair nearer the root.
            depths = [
                len(self._clip.ancestry(next(iter(fits.values()))[0].chain[0])) for fits in found
            ]
            nearer = depths[order.index("leg")] < depths[order.index("arm")]
            return total - _NAME_BONUS * (0.5 * (order[0] == "leg") + nearer)

        chosen = dict(zip(min(kinds, kinds[::-1], key=cost), found, strict=False))
        yield from ((kind, chosen[kind][kind]) for kind in kinds if kind in chosen.get(kind, ()))

    def _twins(self) -> Iterator[tuple[int, int]]:
        for joint in range(len(self._labels)):
            branches = sorted(self._branches(joint), key=self._worth)[-8:]
            for a, b in combinations(branches, 2):
                first, second = (self._bones[self._descend(each)] for each in (a, b))
                count = min(len(first), len(second), 5)
                mismatch = np.abs(first[:count] - second[:count]).sum()
                if count >= 3 and mismatch < 0.12 * first[:count].sum():
                    yield a, b

    def _fit(self, chain: list[int], kind: str) -> Limb | None:
        """The three joints of `chain` that are most like the ends of this limb's long bones."""
        shape, clip = _SHAPES[kind], self._clip
        along = np.cumsum([0, *self._bones[chain[1:]]])
        # A bone's length is steady. The distance across a joint that bends is not.
        wobble = {}
        for i, j in combinations(range(1, len(chain)), 2):
            distances = clip.distances(chain[i], chain[j])
            wobble[i, j] = min(float(distances.std() / (distances.mean() + TINY)) / 0.003, 10)
        best = None
        for i, j, k in combinations(range(1, len(chain)), 3):
            upper, lower = along[j] - along[i], along[k] - along[j]
            if min(upper, lower) <= 0.01 * along[-1]:
                continue
            joints = chain[i], chain[j], chain[k]
            before = next((bone for bone in self._bones[chain[i:0:-1]] if bone > 0.1 * upper), 0)
            cost = (
                (math.log(upper / lower / shape.upper_to_lower) / 0.25) ** 2
                + ((before / (upper + lower) - shape.before) / 0.15) ** 2
                + (((along[-1] - along[k]) / (upper + lower) - shape.after) / 0.2) ** 2
                + 2 * (kind == "arm" and i == 1)  # Few skeletons have no collar bone.
                + wobble[i, j]
                + wobble[j, k]
                + sum(map(self._name_cost, joints, ("upper", "middle", "end")))
                # Of joints in one place, the last has all of their turn.
                - 0.001 * (i + j + k)
            )
            if cost < (best.cost if best else _WORST_COST):
                best = Limb(chain, *joints, float(cost))
        return best

    def _name_cost(self, joint: int, part: str) -> float:
        label = self._labels[joint]
        if label.part == part:
            return -1000 if label.certain else -_NAME_BONUS
        if self._clip.names[joint] == END_SITE:
            return 1.0
        return _NAME_BONUS if label.part else 0

    def _wrong_way_round(self, kind: str, left: Limb, right: Limb, legs: Limbs) -> bool:
        sides = self._labels[left.upper].side, self._labels[right.upper].side
        if set(sides) == set(rig.SIDES):
            return sides[0] == "right"
        if kind == "leg":
            return self.leg_handedness(left, right) < 0
        at = self._clip.positions
        across = at[:, left.upper] - at[:, right.upper]
        if len(legs) == 2:
            hips = at[:, legs["left", "leg"].upper] - at[:, legs["right", "leg"].upper]
            return bool(dot(across, hips).mean() < 0)
        # With only arms to go by: hands spend their time in front of the chest.
        shoulders = (at[:, left.upper] + at[:, right.upper]) / 2
        hands = (at[:, left.end] + at[:, right.end]) / 2
        return bool(dot(cross(across, shoulders - at[:, 0]), hands - shoulders).mean() < 0)
