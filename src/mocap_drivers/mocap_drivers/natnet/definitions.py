"""What Motive tracks: the names and shapes that its frames leave out."""

import enum
from typing import NamedTuple

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, length
from mocap_drivers.natnet.protocol import MARKER_NAMES, REST_ROTATIONS, SIZED, Reader, Version
from mocap_drivers.udp import BadPacket


class Kind(enum.IntEnum):
    MARKER_SET = 0
    RIGID_BODY = 1
    SKELETON = 2
    FORCE_PLATE = 3
    DEVICE = 4
    CAMERA = 5


class RigidBody(NamedTuple):
    """Or a bone."""

    name: str
    id: int
    parent: int
    offset: Floats
    rest: Floats = quat.IDENTITY
    """Its rotation from its parent, at rest."""
    markers: Floats = np.zeros((0, 3))


class SkeletonDefinition(NamedTuple):
    name: str
    id: int
    bones: list[RigidBody]


class Definitions(NamedTuple):
    rigid_bodies: list[RigidBody]
    skeletons: list[SkeletonDefinition]


def read_definitions(payload: bytes, version: Version) -> Definitions:
    what, found = "the list of assets", Definitions([], [])
    whole = Reader(payload, what)
    for _ in range(whole.integer()):
        kind = whole.integer()
        reader = Reader(whole.take(whole.integer()), what) if version >= SIZED else whole
        if kind == Kind.RIGID_BODY:
            found.rigid_bodies.append(_rigid_body(reader, version))
        elif kind == Kind.SKELETON:
            name, id = reader.text(), reader.integer()
            bones = [_rigid_body(reader, version) for _ in range(reader.integer())]
            found.skeletons.append(SkeletonDefinition(name, id, bones))
        elif version < SIZED:
            _pass_over(reader, kind)
    return found


def _rigid_body(reader: Reader, version: Version) -> RigidBody:
    name, id, parent, offset = reader.text(), reader.integer(), reader.integer(), reader.floats(3)
    rest = reader.floats(4) if version >= REST_ROTATIONS else quat.IDENTITY
    rest = rest / length(rest) if abs(length(rest)[0] - 1) < 0.05 else quat.IDENTITY
    count = reader.integer()
    markers = reader.floats(3 * count).reshape(-1, 3)
    reader.take(4 * count)  # Active markers' labels
    for _ in range(count if version >= MARKER_NAMES else 0):
        reader.text()
    return RigidBody(name, id, parent, offset, rest, markers)


def _pass_over(reader: Reader, kind: int) -> None:
    """Without a size, the only way past a definition is through it."""
    if kind == Kind.CAMERA:
        reader.text()
        reader.take(4 * 7)
        return
    if kind == Kind.MARKER_SET:
        reader.text()
    elif kind == Kind.FORCE_PLATE:
        reader.integer()
        reader.text()
        reader.take(4 * (2 + 3 + 12 * 12 + 4 * 3 + 2))  # Size, origin, calibration, corners, types
    elif kind == Kind.DEVICE:
        reader.integer()
        reader.text()
        reader.text()
        reader.take(4 * 2)
    else:
        raise BadPacket(f"the list of assets has one of unknown type {kind}")
    for _ in range(reader.integer()):  # Markers or channels
        reader.text()
