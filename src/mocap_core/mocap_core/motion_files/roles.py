"""Says where on a source's skeleton each of the rig's joints is."""

import difflib
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, dot, length, unit
from mocap_core.errors import BrokenFile, MocapError
from mocap_core.motion_files.clip import END_SITE, Clip
from mocap_core.motion_files.joint_names import Label, label_for, labels_of
from mocap_core.motion_files.limbs import Limb, LimbFinder, Limbs
from mocap_core.motion_files.options import NO_JOINT
from mocap_core.poses import Poses

TRUNK = rig.JOINTS[: rig.index("head") + 1]
LIMB_JOINTS = {
    "arm": ("upper_arm", "lower_arm", "hand"),
    "leg": ("upper_leg", "lower_leg", "foot"),
}

_SAME_PLACE = 0.03
"""Joints nearer than this fraction of a limb's length have no bone between them."""
_NUDGE = 0.25


class Place(NamedTuple):
    """A point `fraction` of the way from `joint` to `toward`, which turns with `carrier`."""

    joint: int
    carrier: int
    toward: int = 0
    fraction: float = 0.0
    confidence: float = rig.MEASURED


class Roles(NamedTuple):
    places: dict[str, Place]
    """By rig joint. The lost ones are absent."""
    tips: dict[str, int]
    """For the head and hands, a point further along the bone."""
    thumbs: dict[str, int]
    left_handed: bool
    """The joints named left are on the body's right."""

    def poses(self, clip: Clip) -> Poses:
        """The clip's own positions and rotations at these places."""
        poses = Poses.lost(len(clip.times))
        for role, place in self.places.items():
            poses.position(role)[:] = _point(clip, place)
            poses.rotation(role)[:] = clip.rotations[:, place.carrier]
            poses.confidence(role)[:] = place.confidence
        return poses


def find_roles(clip: Clip, chosen: Mapping[str, str]) -> Roles:
    """`chosen` gives the user's joint name for any rig joint."""
    pinned = {role: _index(clip, name) for role, name in chosen.items() if name != NO_JOINT}
    labels = labels_of(clip.names)
    for role, joint in pinned.items():
        labels[joint] = label_for(role)
    finder = LimbFinder(clip, labels)
    limbs = finder.find()
    if not limbs:
        raise BrokenFile(
            "found no arms or legs; if this is a person, name them with the joints setting"
        )
    size = max(_span(clip, limb) for limb in limbs.values())
    trunk = _Trunk(clip, labels, limbs, finder, size)
    places, tips, thumbs = trunk.places(), trunk.tips, {}
    for (side, kind), limb in limbs.items():
        for part, joint in zip(LIMB_JOINTS[kind], limb[1:4], strict=True):
            places[f"{side}_{part}"] = _at(clip, joint)
        if kind == "leg" and (toes := finder.toes(limb)):
            places[f"{side}_toes"] = _at(clip, toes)
        if kind == "arm":
            places[f"{side}_shoulder"] = _collar(clip, limb, places.get("neck"), size)
            tips[f"{side}_hand"] = limb.chain[-1]
            for joint in sorted(clip.subtree(limb.end)):
                if "thumb" in clip.names[joint].lower():
                    thumbs[f"{side}_hand"] = (clip.children[joint] or [joint])[0]
    for role, joint in pinned.items():
        if role not in places or places[role].joint != joint:
            places[role] = _at(clip, joint)
    for role, parent in zip(rig.JOINTS[1:], rig.PARENTS[1:], strict=True):
        if chosen.get(role) == NO_JOINT or rig.JOINTS[parent] not in places:
            places.pop(role, None)
    _open_empty_bones(clip, places, size)
    legs = [limbs[side, "leg"] for side in rig.SIDES if (side, "leg") in limbs]
    return Roles(places, tips, thumbs, len(legs) == 2 and finder.leg_handedness(*legs) < -0.5)


class _Trunk:
    """The line of joints from the hips to the head. It may run either way through the tree."""

    def __init__(
        self, clip: Clip, labels: list[Label], limbs: Limbs, finder: LimbFinder, size: float
    ) -> None:
        self._clip, self._labels, self._limbs = clip, labels, limbs
        self._loose, self._size = finder.loose, size
        self._legs = [limb for (_, kind), limb in limbs.items() if kind == "leg"]
        self._arms = [limb for (_, kind), limb in limbs.items() if kind == "arm"]
        self.tips: dict[str, int] = {}

    def places(self) -> dict[str, Place]:
        clip, hips = self._clip, self._hips()
        head = self._head(hips)
        top = head if head is not None else self._arms[0].chain[0] if self._arms else hips
        line = clip.path(hips, top)
        places = {"hips": _at(clip, hips)}
        if clip.distance(hips, top) < _SAME_PLACE * self._size:
            return places
        # A bone turns with whichever of its two ends is the parent.
        stops = [Place(a, min(a, b)) for a, b in pairwise(line)]
        stops.append(Place(top, 0 if top < hips else top))
        chest = self._chest(line, head)
        back = stops[1 : chest + 1]
        if top > hips:  # Such as a root that both the pelvis and the spine hang from.
            back = [stop for stop in back if stop.joint > hips]
        above = stops[chest + 1 :]
        if len(above) == 1:
            above.insert(0, Place(line[chest], stops[chest].carrier, top, 0.75, rig.INFERRED))
        places.update(zip(TRUNK[1:4], self._three(stops[0], back, above[:1]), strict=True))
        if above:
            places.update(neck=above[0], head=above[-1])
        return places

    def _named(self, part: str) -> list[int]:
        named = [j for j, label in enumerate(self._labels) if label.part == part and not label.side]
        return [joint for joint in named if self._labels[joint].certain] or named

    def _hips(self) -> int:
        named = self._named("hips")
        if named and (self._labels[named[0]].certain or not self._legs):
            return named[0]
        if self._legs:
            return self._legs[0].chain[0]
        joint = self._arms[0].chain[0]
        while joint and not self._loose[joint]:
            if self._clip.distance(joint, self._clip.parents[joint]) > self._size:
                break
            joint = self._clip.parents[joint]
        return joint

    def _head(self, hips: int) -> int | None:
        clip, at = self._clip, self._clip.positions
        in_limbs = {j for limb in self._limbs.values() for j in clip.subtree(limb.chain[1])}
        if self._arms:
            base = self._arms[0].chain[0]
            upward = np.mean([at[:, arm.upper] for arm in self._arms], axis=0) - at[:, hips]
        else:
            base = hips
            upward = at[:, hips] - np.mean([at[:, leg.middle] for leg in self._legs], axis=0)
        heights = dot(at - at[:, base, None], unit(upward)[:, None])[..., 0].mean(axis=0)
        named = [joint for joint in self._named("head") if joint not in in_limbs | {hips}]
        if named:
            pool = clip.subtree(named[0]) - set(clip.path(hips, named[0])[:-1])
            self.tips["head"] = max(sorted(pool), key=heights.__getitem__)
            return named[0]
        rising = [j for j in np.argsort(-heights).tolist() if heights[j] > 0.1 * self._size]
        for crown in rising:
            line = clip.path(base, crown)
            stray = any(self._loose[max(pair)] for pair in pairwise(line))
            if not stray and crown not in in_limbs and self._labels[crown].part != "helper":
                self.tips["head"] = crown
                return self._head_on(line[1:])
        return None

    def _head_on(self, line: list[int]) -> int | None:
        """Where eyes and jaw branch off, or else the last joint that turns."""
        clip = self._clip
        line = [joint for joint in line if clip.names[joint] != END_SITE]
        for joint in line[1:] if self._arms else ():
            if len(clip.children[joint]) > 1:
                return joint
        for joint in reversed(line[1:]):
            parent = clip.rotations[:, clip.parents[joint]]
            local = quat.multiply(quat.inverse(parent), clip.rotations[:, joint])
            if quat.angle_between(local, local[0]).max() > 1e-3:
                return joint
        return line[-1] if line else None

    def _chest(self, line: list[int], head: int | None) -> int:
        """The index in `line` of the last joint below the neck."""
        if head is None:
            return len(line) - 1
        if self._arms:
            branch = self._clip.path(self._arms[0].upper, head)
            fork = next(joint for joint in branch if joint in line)
            return min(line.index(fork), len(line) - 2)
        necks = [line.index(joint) for joint in self._named("neck") if joint in line[1:-1]]
        return max(min(necks, default=len(line) - 2) - 1, 0)

    def _three(self, hips: Place, back: list[Place], neck: list[Place]) -> list[Place]:
        """Three joints for the back: the first, the last and the one nearest their middle."""
        clip = self._clip
        if len(back) >= 3:
            middle = (_point(clip, back[0]) + _point(clip, back[-1])) / 2
            chest = min(back[1:-1], key=lambda stop: length(_point(clip, stop) - middle).mean())
            return [back[0], chest, back[-1]]
        line = [hips, *back, *neck]
        while len(line) - len(neck) < 4:
            gaps = [_gap(clip, a, b) for a, b in pairwise(line)]
            index = int(np.argmax(gaps))
            a, b = line[index : index + 2]
            toward, end = (b.toward, b.fraction) if b.joint == a.joint else (b.joint, 1.0)
            halfway = Place(a.joint, a.carrier, toward, (a.fraction + end) / 2, rig.INFERRED)
            line.insert(index + 1, halfway)
        return line[1:4]


def _collar(clip: Clip, arm: Limb, neck: Place | None, size: float) -> Place:
    trunk, first = arm.chain[:2]
    if clip.distance(first, arm.upper) > _SAME_PLACE * size:
        return _at(clip, first)
    start = neck.joint if neck else trunk
    return Place(start, trunk, arm.upper, _NUDGE, rig.INFERRED)


def _open_empty_bones(clip: Clip, places: dict[str, Place], size: float) -> None:
    """Slides a joint that sits on its parent a little way along its own bone."""
    for role, place in places.items():
        index = rig.index(role)
        if index == 0 or index not in rig.PARENTS or place.fraction:
            continue
        parent = places[rig.JOINTS[rig.PARENTS[index]]]
        child = places.get(rig.JOINTS[rig.PARENTS.index(index)])
        if child and _gap(clip, parent, place) < _SAME_PLACE * size / 2:
            toward, end = (
                (child.toward, child.fraction) if child.joint == place.joint else (child.joint, 1.0)
            )
            places[role] = place._replace(toward=toward, fraction=_NUDGE * end)


def _at(clip: Clip, joint: int) -> Place:
    if clip.names[joint] == END_SITE:
        return Place(joint, clip.parents[joint], confidence=rig.INFERRED)
    return Place(joint, joint)


def _point(clip: Clip, place: Place) -> Floats:
    start = clip.positions[:, place.joint]
    return start + (clip.positions[:, place.toward] - start) * place.fraction


def _gap(clip: Clip, a: Place, b: Place) -> float:
    return float(length(_point(clip, a) - _point(clip, b)).mean())


def _span(clip: Clip, limb: Limb) -> float:
    return clip.distance(limb.upper, limb.middle) + clip.distance(limb.middle, limb.end)


def _index(clip: Clip, name: str) -> int:
    for spelling in (str, str.lower, lambda text: text.lower().split(":")[-1]):
        names = [spelling(each) for each in clip.names]
        if name != END_SITE and spelling(name) in names:
            return names.index(spelling(name))
    spelled = {each.lower(): each for each in clip.names}
    nearest = difflib.get_close_matches(name.lower(), spelled, n=1)
    hint = f"; did you mean {spelled[nearest[0]]!r}?" if nearest else ""
    raise MocapError(f"joints: unknown joint {name!r}{hint}")
