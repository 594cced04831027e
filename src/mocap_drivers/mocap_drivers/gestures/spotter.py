"""Watches any number of performers for any number of gestures."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mocap_core import rig
from mocap_core.arrays import Floats
from mocap_core.frames import NANOSECONDS, BodyFrame, Continuity, Origin, Step
from mocap_core.motion import Motion
from mocap_drivers.gestures import shapes
from mocap_drivers.gestures.matching import Gesture, Matcher

TICK_NS = NANOSECONDS // shapes.RATE
EARLY_NS = TICK_NS // 8
"""A frame this early still counts, or a 30 Hz source that wavers would lose every other one."""
LONGEST_GAP_NS = NANOSECONDS // 2
SETTLE_TICKS = 6
"""A match is reported once it has not improved for this long, 0.2 s."""
IMPROVEMENT = 0.99
PROMISE = 0.8
"""It also waits while a match under way is heading for this share of its distance."""
SMOOTHING = 0.5
"""The newest shape's share. It leaves as much noise as an example's mean of three does."""
_FRAMES_AT_ONCE = 256


class Found(NamedTuple):
    gesture: str
    performer: str
    stamp_ns: int
    """When the gesture ended."""
    distance: float
    """From 0 for the example itself, to 1 at the gesture's limit."""

    @property
    def details(self) -> dict[str, object]:
        return {"gesture": self.gesture, "distance": round(self.distance, 2)}


class _Watch:
    """One performer."""

    def __init__(self, paths: Floats, stamp_ns: int) -> None:
        self.paths, self.due_ns = paths, stamp_ns
        self.tick = self.best_tick = 0
        self.shape: Floats | None = None
        self.best: Found | None = None
        self.matched: set[int] = set()
        """The gestures that have come within their limits since the last report."""


class Spotter:
    def __init__(self, gestures: Sequence[Gesture], tolerance: float = 1.0) -> None:
        self._gestures = gestures
        self._continuity = Continuity()
        self._watches: dict[Hashable, _Watch] = {}
        self._ended: list[_Watch] = []
        self._heard: set[Hashable] = set()
        if gestures:
            self._matcher = matcher = Matcher(gestures)
            self._limits = np.square([tolerance * each.limit for each in gestures])[matcher.owners]
            self._limbs = np.array([each.limbs for each in gestures])[matcher.key_owners].T

    def feed(self, frames: Sequence[BodyFrame]) -> list[Found]:
        """Frames that fall between ticks cost next to nothing."""
        due = [each for frame in frames for each in self._due(frame)] if self._gestures else []
        if not due:
            return []
        positions = np.array([frame.poses.positions[row] for frame, row, *_ in due])
        known = shapes.limbs_known(
            np.array([frame.poses.confidences[row] for frame, row, *_ in due])
        )
        seen = shapes.shapes_of(positions)
        for shape, (_, _, watch, _) in zip(seen, due, strict=True):
            if watch.shape is not None:
                shape += (watch.shape - shape) * (1 - SMOOTHING)
            watch.shape = shape
        costs = self._matcher.costs(seen)
        if not known.all():
            # A match can step over a quarter of a second without a limb that it needs.
            costs[(1 - known) @ self._limbs > 0] = np.inf
        found = []
        for (frame, row, watch, ticks), cost in zip(due, costs, strict=True):
            for _ in range(ticks):
                found += self._step(watch, cost, frame.names[row], frame.origin.stamp_ns)
        return found + self._last_words()

    def sweep(self) -> list[Found]:
        """Forgets whoever has not been heard since the last call, and gives their last matches."""
        gone = [key for key in self._watches if key not in self._heard]
        self._heard = set()
        for key in gone:
            self._continuity.forget(key)
            self._ended.append(self._watches.pop(key))
        return self._last_words()

    def finish(self) -> list[Found]:
        """Forgets everyone, and gives their last matches."""
        self._heard = set()
        return self.sweep()

    def _last_words(self) -> list[Found]:
        """A match that was still settling when its performer's frames broke off."""
        ended, self._ended = self._ended, []
        return [watch.best for watch in ended if watch.best]

    def _due(self, frame: BodyFrame) -> Iterator[tuple[BodyFrame, int, _Watch, int]]:
        """The bodies that have reached a tick, and how many."""
        if frame.rig != rig.NAME:
            return
        stamp_ns = frame.origin.stamp_ns
        for row, id in enumerate(frame.ids):
            key = frame.origin.source, id
            self._heard.add(key)
            step, watch = self._continuity.step(key, frame.origin), self._watches.get(key)
            if step is Step.STALE:
                continue
            if watch is None or step is Step.RESTART or stamp_ns - watch.due_ns > LONGEST_GAP_NS:
                self._ended += [watch] if watch else []
                watch = self._watches[key] = _Watch(self._matcher.new_paths(), stamp_ns)
            if stamp_ns + EARLY_NS >= watch.due_ns:
                ticks = 1 + (stamp_ns + EARLY_NS - watch.due_ns) // TICK_NS
                watch.due_ns += ticks * TICK_NS
                yield frame, row, watch, ticks

    def _step(self, watch: _Watch, costs: Floats, name: str, stamp_ns: int) -> list[Found]:
        watch.tick += 1
        squares = self._matcher.advance(watch.paths, watch.tick, costs) / self._limits
        nearest = squares.argmin()
        if squares[nearest] < 1:
            owners = self._matcher.owners
            watch.matched.update(owners[squares < 1].tolist())
            distance = math.sqrt(max(squares[nearest], 0))
            if watch.best is None or distance < IMPROVEMENT * watch.best.distance:
                watch.best = Found(self._gestures[owners[nearest]].name, name, stamp_ns, distance)
                watch.best_tick = watch.tick
        if watch.best is None or watch.tick - watch.best_tick < SETTLE_TICKS:
            return []
        # A slow performance matches poorly before its end, and well at it.
        prospect = (self._matcher.prospects(watch.paths) / self._limits).min()
        if prospect < (PROMISE * watch.best.distance) ** 2:
            return []
        # The movement is used up, for this gesture and for those that it also resembled.
        watch.paths[:, np.isin(self._matcher.key_owners, list(watch.matched))] = np.inf
        found, watch.best, watch.matched = watch.best, None, set()
        return [found]


def find(gestures: Sequence[Gesture], motion: Motion, tolerance: float = 1.0) -> list[Found]:
    """As the node would. Stamps are the motion's times."""
    spotter, found = Spotter(gestures, tolerance), []
    for first in range(0, len(motion.times), _FRAMES_AT_ONCE):
        rows = range(first, min(first + _FRAMES_AT_ONCE, len(motion.times)))
        origins = (Origin("", 0, row, round(motion.times[row] * NANOSECONDS)) for row in rows)
        found += spotter.feed(
            [
                BodyFrame(origin, ("",), (motion.performer,), motion.poses[row : row + 1])
                for row, origin in zip(rows, origins, strict=True)
            ]
        )
    return found + spotter.finish()
