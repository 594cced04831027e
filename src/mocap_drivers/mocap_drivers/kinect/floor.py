"""The floor, as the sensor finds it or as a standing performer implies it."""

import math
from collections.abc import Sequence

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats, X, cross, length, unit
from mocap_core.axes import Y_UP
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.bones import Sighting, leg_height
from mocap_drivers.kinect.sdk import Joint

HIGHEST = 10.0
STEEPEST = math.radians(70)
STEEPEST_GUESS = math.radians(30)
"""A body further than this from the sensor's vertical is more likely bent than seen askew."""
ANKLE_HEIGHT = 0.08
STRAIGHT = 0.95
"""Of the path from ankle to shoulders, the share that a standing body spans."""


class Floor:
    """A plane in our axes about the sensor: a point's height is `up` . point + `height`."""

    def __init__(self, up: Floats, height: float) -> None:
        self.up, self.height = unit(up), height
        ahead = unit(X - self.up * self.up[0])
        self.turn = np.array([ahead, cross(self.up, ahead), self.up])

    @classmethod
    def tilted(cls, radians: float, height: float) -> "Floor":
        return cls(np.array([math.sin(radians), 0, math.cos(radians)]), height)

    @classmethod
    def from_plane(cls, plane: Floats | None) -> "Floor | None":
        """From the SDK's four numbers, if they are a floor."""
        if plane is None or not (np.abs(plane) < HIGHEST).all():
            return None
        up = Y_UP.vectors_in(plane[:3])
        if abs(length(up)[0] - 1) > 0.1 or up[2] < math.cos(STEEPEST):
            return None
        return cls(up, float(plane[3]))

    @property
    def plane(self) -> Floats:
        return np.append(Y_UP.vectors_out(self.up), self.height)

    def toward(self, other: "Floor", share: float) -> "Floor":
        up = self.up + (other.up - self.up) * share
        return Floor(up, self.height + (other.height - self.height) * share)

    def level(self, points: Floats) -> Floats:
        """Into a room whose origin is on the floor below the sensor, which looks along +x."""
        return points @ self.turn.T + (0, 0, self.height)

    def unlevel(self, points: Floats) -> Floats:
        return (points - (0, 0, self.height)) @ self.turn


def guess_floor(sightings: Sequence[Sighting], offsets: Floats, tilt: float | None) -> Floor:
    """Takes the performer to stand upright on it, and the sensor not to lean sideways.

    If their legs are mostly hidden, the sensor is taken to be level. `tilt` overrules either.
    """
    points = np.array([each.points for each in sightings])
    seen = np.array([(each.states[sdk.ANKLES] == sdk.TRACKED).all() for each in sightings])
    if seen.mean() < 0.5:
        level = Floor.tilted(tilt or 0, 0)
        hips = np.median(points[:, Joint.SpineBase] @ level.up)
        return Floor(level.up, leg_height(offsets) - float(hips))
    points = points[seen]
    up = Floor.tilted(_tilt(points) if tilt is None else tilt, 0).up
    ankle = np.median((points[:, sdk.ANKLES] @ up).min(axis=1))
    scale = offsets[0, 2] / rig.REST_OFFSETS[0, 2]
    return Floor(up, float(ANKLE_HEIGHT * scale - ankle))


def _tilt(points: Floats) -> float:
    path = [points[:, joints].mean(axis=1) for joints in (sdk.ANKLES, sdk.KNEES, sdk.HIPS)]
    path.append(points[:, Joint.SpineShoulder])
    body = path[-1] - path[0]
    tilts = np.arctan2(body[:, 0], body[:, 2])
    straight = length(body) > STRAIGHT * length(np.diff(path, axis=0)).sum(axis=0)
    standing = straight[:, 0] & (np.abs(tilts) < STEEPEST_GUESS)
    return float(np.median(tilts[standing])) if standing.any() else 0.0
