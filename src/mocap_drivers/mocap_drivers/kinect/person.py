"""What is remembered of one tracked person."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Bools, Floats, Z, cross, unit
from mocap_drivers.kinect import bones, fitting, sdk
from mocap_drivers.kinect.bones import Sighting
from mocap_drivers.kinect.sdk import Joint

MEASURING_FRAMES = 15
"""A newcomer is measured for this many before they appear."""
LEG_MEMORY_S = 0.3
LEG_LOST, LEG_FOUND = 0.25, 0.85
"""Shares of recent frames in which a knee or ankle was tracked. From one extreme, it is lost
after 0.4 s or found after 0.6 s: longer than one leg hides the other in a walk."""

_LEG_POINTS = np.array([sdk.KNEES, sdk.ANKLES])
_CONFIDENCES = np.array([rig.LOST, rig.INFERRED, rig.MEASURED])
_TRUNK = (Joint.SpineBase, *[Joint.SpineMid] * 3, Joint.SpineShoulder, Joint.Head)
_ARMS = np.array([sdk.SHOULDERS, sdk.SHOULDERS, sdk.ELBOWS, sdk.WRISTS]).T
_LEGS = np.array([sdk.HIPS, sdk.KNEES, sdk.ANKLES, sdk.FEET]).T
_WITNESSES = np.concatenate([_TRUNK, _ARMS.ravel(), _LEGS.ravel()])
"""For each of the rig's joints, the sensor's whose state it takes."""
_CEILINGS = np.where(
    [joint.endswith(("spine", "chest", "shoulder")) for joint in rig.JOINTS],
    rig.INFERRED,
    rig.MEASURED,
)
"""The sensor has no joint where these are."""


class Person:
    """`survey` is all that a recording shows of them, which spares measuring them as it plays."""

    def __init__(self, number: int, survey: Sequence[Sighting] = ()) -> None:
        self.number = number
        self.absent_frames = 0
        self.recent: deque[Sighting] = deque(maxlen=sdk.RATE)
        self.offsets: Floats | None = None
        self.turns = fitting.AT_FIRST
        self.fitted_ns: int | None = None
        self._shares = np.zeros(_LEG_POINTS.shape)
        self._visible: Bools = np.zeros(_LEG_POINTS.shape, bool)
        self._legs_measured = False
        if survey:
            self.measure(survey)
            self._legs_measured = True  # No better view of them is to come

    def measure(self, sightings: Sequence[Sighting]) -> None:
        tracked = np.array([each.states[_LEG_POINTS] == sdk.TRACKED for each in sightings])
        self._shares = tracked[:MEASURING_FRAMES].mean(axis=0)
        self._visible = self._shares > LEG_FOUND
        whole_legs = np.any(tracked[:, 0] & tracked[:, 1], axis=1)
        self._legs_measured = int(whole_legs.sum()) >= min(LEG_FOUND * len(sightings), sdk.RATE)
        self.offsets = bones.measure(sightings, self._legs_measured)

    def see(self, sighting: Sighting, seconds: float) -> None:
        self.absent_frames = 0
        self.recent.append(sighting)
        if self.offsets is None:
            if len(self.recent) >= MEASURING_FRAMES:
                self.measure(self.recent)
            return
        tracked = sighting.states[_LEG_POINTS] == sdk.TRACKED
        self._shares += (tracked - self._shares) * -math.expm1(-seconds / LEG_MEMORY_S)
        self._visible = self._shares > np.where(self._visible, LEG_LOST, LEG_FOUND)
        if not self._legs_measured and self._visible.all(axis=0).any():
            self._legs_measured = True
            legs = bones.measure(self.recent, legs=True)[bones.BELOW_HIPS]
            self.offsets[bones.BELOW_HIPS] = legs

    def targets(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """From the newest level points: those to fit, which are known, and the rig's confidences.

        The sensor makes up legs that it cannot see, and they thrash. Here they hang straight.
        """
        points, states = points.copy(), self.recent[-1].states.copy()
        known = (states > sdk.NOT_TRACKED).astype(float)
        hidden = ~np.logical_and.accumulate(self._visible)
        if hidden.any():
            assert self.offsets is not None
            ahead = unit(cross(points[Joint.HipLeft] - points[Joint.HipRight], Z))
            rows = (sdk.KNEES, sdk.ANKLES, sdk.FEET), bones.BELOW_HIPS, (*hidden, hidden[-1])
            for ends, bone, sides in zip(*rows, strict=False):
                forward, _, up = self.offsets[bone]
                for end in np.array(ends)[sides]:
                    points[end] = points[sdk.PARENTS[end]] + ahead * forward + Z * up
                    states[end], known[end] = sdk.NOT_TRACKED, 1
        return points, known, np.minimum(_CONFIDENCES[states[_WITNESSES]], _CEILINGS)
