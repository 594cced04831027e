"""Where the demo stands recordings, whose own origins and headings are arbitrary."""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from mocap_core import quat
from mocap_core.arrays import Floats, X, Y, Z
from mocap_core.poses import Poses

Point: TypeAlias = tuple[float, float, float]

SHOT_DISTANCE = 4.3
"""Metres from the release to the ring: about a free throw."""
TWIN_GAP = 1.5
"""Metres from a captured body to its inferred twin."""
ELBOW_ROOM = 0.9
"""Metres kept clear around the hips."""
ROW_WIDTH = 13.0

_BEARINGS = (0, 45, 90)
"""Degrees round the ring. Shooters keep to its -y side, and leave the other to the rows."""
_RANK_GAP = 2.5


class Spot(NamedTuple):
    """A source's `position` and `yaw`, and the position of its twin."""

    position: Point
    yaw: float
    twin: Point


def shooting_spot(ring: Point, release: Point, velocity: Point, number: int) -> Spot:
    """Where the `number`th shooter goes, so that the shot in their recording flies at the ring."""
    rank, place = divmod(number, len(_BEARINGS))
    bearing = _BEARINGS[place]
    yaw = bearing - math.degrees(math.atan2(velocity[1], velocity[0]))
    stand = np.array(ring) - _turned(X * (SHOT_DISTANCE + rank * _RANK_GAP), bearing)
    position = stand - _turned(np.array(release), yaw)
    return Spot(_on_floor(position), yaw, _on_floor(position - _turned(Y * TWIN_GAP, bearing)))


def spots_in_rows(clips: Sequence[Poses], front: Point, facing: float) -> list[Spot]:
    """Rows that face `facing` degrees, with room for all that each clip and its twin do.

    `front` is the middle of the first row's front edge.
    """
    yaws = [-_mean_heading(poses) for poses in clips]
    paths = [_turned(poses.position("hips"), yaw) for poses, yaw in zip(clips, yaws, strict=True)]
    beside = Y * TWIN_GAP
    sizes = [np.ptp(path, axis=0) + beside + 2 * ELBOW_ROOM for path in paths]
    spots, edge = [], 0.0
    for row in _rows([size[1] for size in sizes]):
        depth = max(sizes[clip][0] for clip in row)
        right = -sum(sizes[clip][1] for clip in row) / 2
        for clip in row:
            centre = X * (edge - depth / 2) + Y * (right + sizes[clip][1] / 2)
            origin = centre - (paths[clip].min(axis=0) + paths[clip].max(axis=0) + beside) / 2
            position, twin = np.array(front) + _turned(np.array([origin, origin + beside]), facing)
            spots.append(Spot(_on_floor(position), yaws[clip] + facing, _on_floor(twin)))
            right += sizes[clip][1]
        edge -= depth
    return spots


def _rows(widths: Sequence[float]) -> list[list[int]]:
    rows: list[list[int]] = []
    for clip, width in enumerate(widths):
        if not rows or sum(widths[each] for each in rows[-1]) + width > ROW_WIDTH:
            rows.append([])
        rows[-1].append(clip)
    return rows


def _mean_heading(poses: Poses) -> float:
    x, y, _ = quat.rotate(poses.rotation("hips"), X).mean(axis=0)
    return math.degrees(math.atan2(y, x))


def _turned(vectors: Floats, degrees: float) -> Floats:
    return quat.rotate(quat.about(Z, math.radians(degrees)), vectors)


def _on_floor(point: Floats) -> Point:
    return round(float(point[0]), 3), round(float(point[1]), 3), 0.0
