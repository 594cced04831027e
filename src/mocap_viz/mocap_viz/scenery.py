"""Each game's court, ring or pitch as lines, in its arena's frame.

The sizes are FIBA's, a 16-foot ring's, and those of football's laws, as in the games.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mocap_core.arrays import Floats

Colour = tuple[float, float, float]
WHITE, ORANGE, RED, BLUE = (0.93, 0.95, 0.96), (1.0, 0.42, 0.1), (0.9, 0.2, 0.25), (0.2, 0.45, 0.95)

RING_HEIGHT, RING_RADIUS, BOARD_X = 3.048, 0.225, 0.375
THREE_POINT_RADIUS, THREE_POINT_SIDE = 6.75, 6.6
HALF_RING = 2.45
POST_Y, BAR_Z, NET_X = 3.66, 2.44, 2.0


class Line(NamedTuple):
    points: Floats
    """(points, 3), each joined to the next."""
    width: float = 0.05
    colour: Colour = WHITE


def _path(*points: tuple[float, float, float]) -> Floats:
    return np.array(points, float)


def _rectangle(near: float, far: float, half_width: float, z: float = 0) -> Floats:
    corners = [(near, -half_width), (near, half_width), (far, half_width), (far, -half_width)]
    return _path(*((x, y, z) for x, y in [*corners, corners[0]]))


def _upright(x: float, half_width: float, bottom: float, top: float) -> Floats:
    return _rectangle(bottom, top, half_width, x)[:, ::-1]


def _arc(x: float, radius: float, half_angle: float = math.pi, z: float = 0) -> Floats:
    """About (x, 0), and centred on the direction -x, where the players are."""
    angles = np.linspace(-half_angle, half_angle, 33)
    return np.stack([x - radius * np.cos(angles), radius * np.sin(angles), np.full(33, z)], axis=-1)


def _court() -> Iterator[Line]:
    end = 1.575
    yield Line(_rectangle(end, end - 14, 7.5))
    yield Line(_rectangle(end, end - 5.8, 2.45))
    yield Line(_arc(end - 5.8, 1.8, math.pi / 2))
    arc = _arc(0, THREE_POINT_RADIUS, math.asin(THREE_POINT_SIDE / THREE_POINT_RADIUS))
    yield Line(np.vstack([(end, -THREE_POINT_SIDE, 0), arc, (end, THREE_POINT_SIDE, 0)]))
    yield Line(_upright(BOARD_X, 0.9, 2.9, 3.95), 0.04)
    yield Line(_upright(BOARD_X, 0.295, RING_HEIGHT, RING_HEIGHT + 0.4), 0.03)
    yield Line(_path((end + 1, 0, 0), (end + 1, 0, 3.2), (BOARD_X, 0, 3.2)), 0.1, BLUE)
    yield Line(_arc(0, RING_RADIUS, z=RING_HEIGHT), 0.03, ORANGE)


def _ring() -> Iterator[Line]:
    for z in (0, 0.46, 0.76, 1.07, 1.37):
        yield Line(_rectangle(-HALF_RING, HALF_RING, HALF_RING, z), 0.03)
    corners = _rectangle(-HALF_RING, HALF_RING, HALF_RING)[:4].tolist()
    for (x, y, _), colour in zip(corners, (RED, WHITE, BLUE, WHITE), strict=True):
        yield Line(_path((x, y, 0), (x, y, 1.47)), 0.12, colour)


def _pitch() -> Iterator[Line]:
    yield Line(_path((0, -34, 0), (0, 34, 0)), 0.12)
    for depth in (5.5, 16.5):
        yield Line(_rectangle(0, -depth, depth + POST_Y), 0.12)
    yield Line(_arc(-11, 0.06), 0.12)
    yield Line(_arc(-11, 9.15, math.acos(5.5 / 9.15)), 0.12)
    yield Line(_upright(0, POST_Y, 0, BAR_Z), 0.12)
    yield Line(_upright(NET_X, POST_Y, 0, BAR_Z), 0.03)
    for z in (0, BAR_Z):
        yield Line(_rectangle(0, NET_X, POST_Y, z), 0.03)


SCENERY: dict[str, Callable[[], Iterable[Line]]] = {
    "basketball": _court,
    "boxing": _ring,
    "football": _pitch,
}
