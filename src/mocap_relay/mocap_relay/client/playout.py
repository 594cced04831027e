"""An adaptive jitter buffer, for a client that draws at its own rate."""

from collections import deque

import numpy as np

from mocap_core.arrays import dot, unit
from mocap_core.poses import Poses
from mocap_relay.protocol import PREDICTION_LIMIT_S

MAX_DELAY_S = 1.0
PEAK_HALF_LIFE_S = 2.0
MOST_SPEED_CHANGE = 0.1


class Playout:
    """One slot's recent poses. All times are seconds on the gateway's clock."""

    def __init__(self) -> None:
        self.delay = 0.0
        """How far in the past the last `sample` was."""
        self._poses: deque[tuple[float, Poses, bool]] = deque(maxlen=128)
        self._peak_latency = 0.0
        self._has_peak = False
        self._gap = 0.0
        self._sampled: float | None = None

    def add(self, time: float, pose: Poses, now: float, *, cut: bool, predicted: bool) -> None:
        latency = now - time
        if self._poses:
            gap = time - self._poses[-1][0]
            if not (cut or predicted):
                self._gap += (min(gap, MAX_DELAY_S) - self._gap) * (0.2 if self._gap else 1)
            fading = 0.5 ** (gap / PEAK_HALF_LIFE_S)
            # A slot's first record may be old for having waited for us, so it sets no peak.
            peak = self._peak_latency if self._has_peak else latency
            latency = max(latency, latency + (peak - latency) * fading)
            self._has_peak = True
        self._peak_latency = min(latency, MAX_DELAY_S)
        self._poses.append((time, pose, cut))

    def sample(self, now: float) -> Poses:
        """The pose to draw now: between two records if it can be, and predicted if not."""
        wanted = min(self._peak_latency + self._gap, MAX_DELAY_S)
        room = np.inf if self._sampled is None else MOST_SPEED_CHANGE * (now - self._sampled)
        self.delay += min(max(wanted - self.delay, -room), room)
        self._sampled = now
        time, poses = now - self.delay, self._poses
        while len(poses) > 2 and poses[1][0] <= time:
            poses.popleft()
        if len(poses) == 1 or time <= poses[0][0]:
            return poses[0][1]
        (start, a, _), (end, b, cut) = poses[0], poses[1]
        if cut:
            return a if time < end else b
        return _along(a, b, (min(time, end + PREDICTION_LIMIT_S) - start) / (end - start))


def _along(a: Poses, b: Poses, fraction: float) -> Poses:
    turned = a.rotations * np.copysign(1, dot(a.rotations, b.rotations))
    return Poses(
        a.positions + (b.positions - a.positions) * fraction,
        unit(turned + (b.rotations - turned) * fraction),
        b.confidences,
    )
