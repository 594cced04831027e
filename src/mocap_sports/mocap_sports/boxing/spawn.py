"""Laying each boxer's room into the ring."""

import math
from typing import NamedTuple

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats
from mocap_core.poses import Poses
from mocap_sports.boxing.settings import BoxingSettings

HALF_RING = 2.45
"""Of a 16-foot ring, inside the ropes."""
CLOSEST = 0.35
"""Two heads nearer than this, in metres, are in different rooms."""
FACING = math.cos(math.radians(60))


class Room(NamedTuple):
    """Where a boxer's own origin lies in the world, and its turn about z in radians."""

    position: Floats
    yaw: float


def spawned(pose: Poses, corner: int, settings: BoxingSettings) -> Room:
    """Puts the head over a spawn point, looking at the other. A boxer's hips face aside."""
    facing = math.radians(settings.yaw) + math.pi * corner
    yaw = facing - _gaze(pose)
    x, y, _ = pose.position("head").tolist()
    offset = -settings.distance / 2 * _direction(facing) - complex(x, y) * _direction(yaw)
    return Room(np.array([offset.real, offset.imag, 0]) + settings.position, yaw)


def squared_up(a: Poses, b: Poses, settings: BoxingSettings) -> bool:
    """Whether they already face each other in the ring, as when the show file places them."""
    heads = [complex(*(pose.position("head") - settings.position)[:2]) for pose in (a, b)]
    way = heads[1] - heads[0]
    if max(map(abs, heads)) > HALF_RING or abs(way) < CLOSEST:
        return False
    return all(
        (line / _direction(_gaze(pose))).real > FACING * abs(way)
        for pose, line in ((a, way), (b, -way))
    )


def _gaze(pose: Poses) -> float:
    return float(quat.yaw(pose.rotation("head")))


def _direction(yaw: float) -> complex:
    return complex(math.cos(yaw), math.sin(yaw))
