"""Playing motion against a clock."""

from collections.abc import Sequence

import numpy as np

from mocap_core.frames import NANOSECONDS, REWIND_NS, BodyFrame, Stamper
from mocap_core.motion import Motion
from mocap_core.poses import Poses

CATCH_UP_NS = NANOSECONDS
"""Frames up to this late are all sent. Beyond it, the clock is taken to have jumped."""

BURST = 64
"""Most frames handed out at once: a quarter of a subscriber's queue."""

STILL_INTERVAL_S = 1 / 30
"""The frame time of a recording that has only one frame."""


def frame_interval(motions: Sequence[Motion]) -> float:
    """The usual seconds between frames, which is also how long the last one lasts."""
    steps = np.concatenate([np.diff(motion.times) for motion in motions])
    return float(np.median(steps)) if len(steps) else STILL_INTERVAL_S


class Playback:
    """Hands out each recorded frame once, stamped with the time at which it was due.

    It starts with the first call of `due`. A loop with `sync` has instead been running since time
    zero, so that all who play it agree on the frame. Each loop is a new epoch, unless `seamless`.
    `heights` are the standing head heights, for motions that lack the bones to tell.
    """

    def __init__(
        self,
        source: str,
        motions: Sequence[Motion],
        *,
        speed: float = 1.0,
        loop: bool = False,
        sync: bool = False,
        seamless: bool = False,
        heights: Sequence[float] = (),
    ) -> None:
        self._motions = motions
        self._heights = np.array(heights or [motion.head_height for motion in motions])
        self._stamper = Stamper(source)
        self.loops, self._sync = loop, loop and sync
        times = np.unique(np.concatenate([motion.times for motion in motions]))
        self._seamless = seamless or len(times) == 1
        self._times = times
        self._offsets_ns = np.rint((times - times[0]) / speed * NANOSECONDS).astype(np.int64)
        last_frame_ns = round(frame_interval(motions) / speed * NANOSECONDS)
        self._period_ns = int(self._offsets_ns[-1]) + last_frame_ns
        self._index = 0
        self._start_ns = 0
        self._now_ns: int | None = None

    @property
    def finished(self) -> bool:
        return self._index == len(self._times)

    @property
    def next_ns(self) -> int:
        """When the next frame is due, unless `finished`."""
        return self._start_ns + int(self._offsets_ns[self._index])

    def due(self, now_ns: int) -> list[BodyFrame]:
        if self.finished:
            return []
        if (
            self._now_ns is None
            or now_ns < self._now_ns - REWIND_NS
            or now_ns > self.next_ns + CATCH_UP_NS
        ):
            self._resume(now_ns)
        self._now_ns = max(now_ns, self._now_ns or 0)
        frames: list[BodyFrame] = []
        while not self.finished and self.next_ns <= now_ns and len(frames) < BURST:
            frames.append(self._frame())
            self._index += 1
            self._wrap()
        return frames

    def _resume(self, now_ns: int) -> None:
        self._stamper = Stamper(self._stamper.source)
        self._now_ns = now_ns
        if self._sync:
            self._start_ns = now_ns - now_ns % self._period_ns
            self._index = int(np.searchsorted(self._offsets_ns, now_ns - self._start_ns))
            self._wrap()
        else:
            self._start_ns = now_ns - int(self._offsets_ns[self._index])

    def _wrap(self) -> None:
        if self.finished and self.loops:
            self._index = 0
            self._start_ns += self._period_ns
            if not self._seamless:
                self._stamper.restart()

    def _frame(self) -> BodyFrame:
        time = self._times[self._index]
        present, poses = [], []
        for number, motion in enumerate(self._motions):
            row = int(motion.times.searchsorted(time))
            if row < len(motion.times) and motion.times[row] == time:
                present.append(number)
                poses.append(motion.poses[row])
        return BodyFrame(
            self._stamper.next(self.next_ns),
            tuple(map(str, present)),
            tuple(self._motions[number].performer for number in present),
            Poses.stack(poses),
            self._heights[present],
        )
