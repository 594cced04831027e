"""Readings of sensors that are strapped to bones in, a body out."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Floats, Z, unit
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, REWIND_NS, BodyFrame, Stamper
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture, ImuReading
from mocap_drivers.decoding import saved_rows
from mocap_drivers.imu import bones, mounting
from mocap_drivers.imu.footing import Footing
from mocap_drivers.imu.mounting import Held, Mounting
from mocap_drivers.imu.settings import ImuSettings

PATIENCE_NS = NANOSECONDS * 15 // 100
"""How long the body waits for a sensor that is behind the rest. Some send only at 10 Hz."""
STILL_NS, STILL_ANGLE = NANOSECONDS // 2, math.radians(8)
"""A calibration averages over this long, in which no sensor may stray further from its mean."""
PAIR_NS = 60 * NANOSECONDS
"""Two poses count together if they are this close, so that no heading has drifted between."""

_HISTORY = 512
_MUTE_AFTER = 50
"""Readings without an orientation, and none with, that show that a sensor sends none."""


class Suit:
    """Sensors run on their own clocks, so each is interpolated to the steady times of the body."""

    def __init__(self, settings: ImuSettings, offsets: Floats) -> None:
        self._settings, self._offsets = settings, offsets
        self._names = (settings.performer or settings.name,)
        self._interval_ns = round(NANOSECONDS / settings.rate)
        self._history: dict[str, deque[tuple[int, Floats]]] = {
            joint: deque(maxlen=_HISTORY) for joint in settings.bones
        }
        self._blanks = dict.fromkeys(settings.bones, 0)
        self._poses: dict[str, tuple[int, Held]] = {}
        self._guesses: dict[str, Mounting] = {}
        self._stamper = Stamper(settings.name)
        self._due_ns = self._last_ns = 0
        self._mount({})

    def follow(self, readings: Sequence[ImuReading]) -> Capture:
        capture = Capture()
        for reading in readings:
            if reading.sensor in self._history:
                self._remember(reading, capture)
        latest = [history[-1][0] for history in self._history.values() if history]
        if latest:
            newest_ns = max(latest)
            ready_ns = min(each for each in latest if each > newest_ns - PATIENCE_NS)
            if self._due_ns < ready_ns - REWIND_NS:
                self._due_ns = ready_ns
            while self._due_ns <= ready_ns:
                capture.bodies += self._frames(self._due_ns)
                self._due_ns += self._interval_ns
        return capture

    def calibrate(self, stance: str) -> Any:
        if not self._history:
            return None
        now_ns = max((history[-1][0] for history in self._history.values() if history), default=0)
        held = {joint: self._held(joint, now_ns) for joint in self._history}
        poses = {name: pose for name, (at, pose) in self._poses.items() if now_ns - at < PAIR_NS}
        self._mount(mounting.solve(poses | {stance: held}, stance, self._settings))
        self._poses[stance] = now_ns, held
        return saved_rows.pack(self._mountings)

    def restore(self, saved: Any) -> None:
        rows = saved_rows.unpack(saved, 1)
        if saved is None:
            self._poses.clear()
        self._mount({joint: Mounting(float(row[0][0]), row[1]) for joint, row in rows.items()})

    def _mount(self, mountings: dict[str, Mounting]) -> None:
        """Puts the performer back at the origin."""
        self._mountings = mountings
        self._headings, self._straps = quat.identity(rig.COUNT), quat.identity(rig.COUNT)
        self._trust = np.full(rig.COUNT, rig.INFERRED)
        for joint, guess in self._guesses.items():
            self._use(joint, guess, rig.INFERRED)
        for joint in mountings.keys() & self._history.keys():
            self._use(joint, mountings[joint], rig.MEASURED)
        self._footing, self._facing = Footing(self._offsets), 0.0
        self._known = np.zeros(rig.COUNT, bool)
        self._stamper.restart()

    def _use(self, joint: str, how: Mounting, confidence: float) -> None:
        index = rig.index(joint)
        self._headings[index], self._straps[index] = quat.about(Z, how.heading), how.strap
        self._trust[index] = confidence

    def _remember(self, reading: ImuReading, capture: Capture) -> None:
        joint, history = reading.sensor, self._history[reading.sensor]
        if reading.orientation is None:
            self._blanks[joint] += 1
            if self._blanks[joint] == _MUTE_AFTER and not history:
                advice = "turn that output on, or set `configure: true`"
                capture.problems.append(MocapError(f"{joint} sends no orientation: {advice}"))
            return
        if history and reading.stamp_ns <= history[-1][0]:
            if reading.stamp_ns > history[-1][0] - REWIND_NS:
                return
            for each in self._history.values():  # The clock has been set back
                each.clear()
            self._due_ns = 0
        history.append((reading.stamp_ns, reading.orientation))
        if joint not in self._guesses:
            self._guesses[joint] = mounting.guess(joint, reading.orientation, self._settings)
            if joint not in self._mountings:
                self._use(joint, self._guesses[joint], rig.INFERRED)

    def _frames(self, stamp_ns: int) -> list[BodyFrame]:
        """The body at that time, if any sensor tells of it."""
        before, after = quat.identity(2, rig.COUNT)
        fractions, known = np.zeros(rig.COUNT), np.zeros(rig.COUNT, bool)
        for joint, history in self._history.items():
            if around := _around(history, stamp_ns):
                index = rig.index(joint)
                before[index], after[index], fractions[index] = around
                known[index] = True
        if not known.any():
            return []
        sensors = quat.slerp(before, after, fractions)
        measured = quat.multiply(quat.multiply(self._headings, sensors), self._straps)
        rotations = bones.complete(measured, known, self._facing)
        self._facing = float(quat.yaw(rotations[0]))
        pose = Poses.from_rotations(np.zeros(3), rotations, self._offsets)
        if (known != self._known).any():
            self._footing.lift()
        hips = self._footing.hips(pose, (stamp_ns - self._last_ns) / NANOSECONDS)
        self._known, self._last_ns = known, stamp_ns
        confidences = np.where(known, self._trust, rig.INFERRED)
        poses = Poses(pose.positions + hips, rotations, confidences)[None]
        return [BodyFrame(self._stamper.next(stamp_ns), ("0",), self._names, poses)]

    def _held(self, joint: str, now_ns: int) -> Floats:
        recent = np.array([q for at, q in self._history[joint] if at > now_ns - STILL_NS])
        if not len(recent):
            raise MocapError(f"cannot calibrate: no orientation comes from {joint}")
        mean = unit(np.sign(recent @ recent[-1]) @ recent)
        if quat.angle_between(recent, mean).max() > STILL_ANGLE:
            raise MocapError(f"cannot calibrate: {joint} was moving; hold the pose still")
        return mean


def _around(
    history: deque[tuple[int, Floats]], stamp_ns: int
) -> tuple[Floats, Floats, float] | None:
    """The orientations on each side of a time, and how far it is from the first to the second."""
    later = None
    for at_ns, orientation in reversed(history):
        if at_ns <= stamp_ns:
            if stamp_ns - at_ns >= PATIENCE_NS:
                break
            if later is None:
                return orientation, orientation, 0.0
            return orientation, later[1], (stamp_ns - at_ns) / (later[0] - at_ns)
        later = at_ns, orientation
    return None
