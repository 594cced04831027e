"""Which frames to skip when they come faster than they can be solved."""

import math
from collections import defaultdict

from mocap_core.frames import BodyFrame


class Shedder:
    """Thins a backlog evenly, to what the last one showed can be solved in `budget_s`."""

    def __init__(self, budget_s: float) -> None:
        self.skipped = 0
        self._budget_s = budget_s
        self._frame_s = 0.0

    def thin(self, frames: list[BodyFrame]) -> list[BodyFrame]:
        """Each source's newest frame is kept, and a frame's parts stay together."""
        stride = math.ceil(len(frames) * self._frame_s / self._budget_s) if self._budget_s else 1
        if stride <= 1:
            return frames
        moments: defaultdict[str, dict[int, None]] = defaultdict(dict)
        for frame in frames:
            moments[frame.origin.source][frame.origin.sequence] = None
        chosen = {source: {*list(each)[::-stride]} for source, each in moments.items()}
        kept = [frame for frame in frames if frame.origin.sequence in chosen[frame.origin.source]]
        self.skipped += len(frames) - len(kept)
        return kept

    def took(self, seconds: float, frames: int) -> None:
        # One slow frame is a stall, or a first call, and says little of the next.
        if frames > 1:
            self._frame_s = seconds / frames
