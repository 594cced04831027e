"""One list of Motive's assets, and the frames that go with it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mocap_core.arrays import length
from mocap_core.frames import BodyFrame, Origin
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.decoding.gloves import hand_frame
from mocap_drivers.decoding.tracked_things import UNKNOWN_SIZE, UNNAMED, Thing
from mocap_drivers.natnet import protocol
from mocap_drivers.natnet.body import Body, BodyMap
from mocap_drivers.natnet.definitions import Definitions, RigidBody
from mocap_drivers.natnet.hierarchy import Hierarchy
from mocap_drivers.natnet.protocol import Frame
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.udp import BadPacket

_LARGEST_SIZE = 100.0


@dataclass
class _Skeleton:
    id: str
    name: str
    hierarchy: Hierarchy | None = None
    map: BodyMap | None = None
    problem: str = ""
    """Why it lacks either."""


class Scene:
    def __init__(self, definitions: Definitions, settings: NatNetSettings) -> None:
        self.is_outdated = False
        """A frame has held something that is not in the list."""
        self._axes, self._native = protocol.AXES[settings.up], settings.native
        self._rigid_bodies = {
            each.id: (each.name or UNNAMED, _size(each)) for each in definitions.rigid_bodies
        }
        self._skeletons: dict[int, _Skeleton] = {}
        namesakes = Counter(each.name for each in definitions.skeletons)
        for each in definitions.skeletons:
            # Motive numbers skeletons as it loads them, so a name outlasts a number.
            is_unique = each.name and namesakes[each.name] == 1 and "#" not in each.name
            id = each.name if is_unique else f"{each.name}#{each.id}"
            skeleton = self._skeletons[each.id] = _Skeleton(id, each.name or id)
            try:
                skeleton.hierarchy = Hierarchy(each, self._axes, settings.bones)
                skeleton.map = BodyMap(each.name, skeleton.hierarchy)
            except BadPacket as problem:
                skeleton.problem = str(problem)

    def things(self, frame: Frame) -> list[Thing]:
        """The rigid bodies that are tracked. Motive repeats the last pose of one that is not."""
        records = frame.rigid_bodies
        if not len(records):
            return []
        positions, rotations, sound = protocol.split_poses(records)
        positions, rotations = self._axes.vectors_in(positions), self._axes.rotations_in(rotations)
        things = {}
        for row in np.flatnonzero(sound & (records["flags"] & protocol.TRACKED > 0)):
            id = int(records["id"][row])
            self.is_outdated |= id not in self._rigid_bodies
            kind, size = self._rigid_bodies.get(id, (UNNAMED, UNKNOWN_SIZE))
            things[id] = Thing(str(id), kind, positions[row], rotations[row], size)
        return list(things.values())

    def add_bodies(self, frame: Frame, origin: Origin, capture: Capture) -> None:
        bodies: dict[tuple[str, str], Body] = {}
        for number, records in frame.skeletons.items():
            if number not in self._skeletons:
                self.is_outdated = True
                continue
            skeleton = self._skeletons[number]
            if skeleton.problem:
                capture.problems.append(BadPacket(skeleton.problem))
            if len(records) and (body := self._body(skeleton, records, origin, capture)):
                bodies[skeleton.id, skeleton.name] = body
        if bodies:
            ids, names = zip(*bodies, strict=True)
            poses = Poses.stack([body.pose for body in bodies.values()])
            capture.bodies.append(BodyFrame(origin, ids, names, poses))
        if hands := {id: body.hands for (id, _), body in bodies.items() if body.hands}:
            world, measured = (np.array(part) for part in zip(*hands.values(), strict=True))
            capture.hands.append(hand_frame(origin, tuple(hands), world, measured))

    def _body(
        self, skeleton: _Skeleton, records: protocol.Records, origin: Origin, capture: Capture
    ) -> Body | None:
        hierarchy = skeleton.hierarchy
        if hierarchy is None:
            return None
        if (ordered := hierarchy.in_order(records)) is None:
            self.is_outdated = True
            return None
        bones, sound = hierarchy.world(ordered)
        if not bones.confidences.any():
            return None
        if self._native:
            who = (skeleton.id,), (skeleton.name,)
            own = BodyFrame(origin, *who, bones[None], rig=hierarchy.rig.name)
            capture.native.append((hierarchy.rig, own))
        return skeleton.map.body(bones, sound) if skeleton.map else None


def _size(rigid_body: RigidBody) -> float:
    """Of the ball about its pivot that holds its markers."""
    size = 2 * float(length(rigid_body.markers).max(initial=0))
    return size if 0 < size < _LARGEST_SIZE else UNKNOWN_SIZE
