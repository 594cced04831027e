"""One example, taken from a live performer."""

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame
from mocap_core.poses import Poses
from mocap_drivers.gestures.examples import LONGEST_S, make_example
from mocap_drivers.gestures.spotter import LONGEST_GAP_NS

USUAL_S = 4.0
"""For a request that gives no length."""
SHORTEST_S = 0.5
LONGEST_DELAY_S = 60.0


class Lesson:
    """Keeps one performer's frames from `delay` after `now_s`, for `seconds`, by arrival."""

    def __init__(self, performer: str, delay: float, seconds: float, now_s: float) -> None:
        seconds = seconds or USUAL_S
        if not 0 <= delay <= LONGEST_DELAY_S:
            raise MocapError(f"the delay must be from 0 to {LONGEST_DELAY_S:.0f} seconds")
        if not SHORTEST_S <= seconds <= LONGEST_S:
            raise MocapError(f"record for {SHORTEST_S} to {LONGEST_S:.0f} seconds, not {seconds:g}")
        self._performer = performer
        self._start_s, self.end_s = now_s + delay, now_s + delay + seconds
        self._present: set[str] = set()
        self._poses: dict[int, Poses] = {}
        self._epochs: set[int] = set()

    def note(self, frames: list[BodyFrame], now_s: float) -> None:
        if not self._start_s <= now_s <= self.end_s:
            return
        for frame in frames:
            self._present.update(frame.names)
            name = self._performer or next(iter(self._present), "")
            if name in frame.names and frame.rig == rig.NAME:
                self._poses[frame.origin.stamp_ns] = frame.poses[frame.names.index(name)]
                self._epochs.add(frame.origin.epoch)

    def example(self) -> Floats:
        present = sorted(self._present)
        if self._performer and present and self._performer not in present:
            raise MocapError(unknown("performer", self._performer, present))
        if not self._performer and len(present) > 1:
            raise MocapError(f"name one of these performers: {', '.join(present)}")
        if not self._poses:
            raise MocapError("nobody is on stage")
        stamps = np.array(sorted(self._poses))
        if len(self._epochs) > 1 or np.diff(stamps).max(initial=0) > LONGEST_GAP_NS:
            raise MocapError("the performer's source dropped out or restarted; try again")
        poses = Poses.stack([self._poses[stamp] for stamp in stamps.tolist()])
        return make_example((stamps - stamps[0]) / NANOSECONDS, poses)
