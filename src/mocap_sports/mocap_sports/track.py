"""One player's frames, at any rate, as poses at the rate at which games step."""

from collections import deque

import numpy as np

from mocap_core.frames import NANOSECONDS
from mocap_core.poses import Poses
from mocap_sports.game import STEP_NS, Player, PlayerKey

SILENCE_NS = NANOSECONDS // 8
"""A player is live this long after a frame, or for three intervals between frames if longer."""
LEAVE_NS = 2 * NANOSECONDS

_SUM = np.ones((4, 4), np.float32)
"""Puts a row's sum in each of its places, faster than summing and broadcasting."""


class Track:
    """Steps count from the first frame, so a clip gives the same poses whenever it is played."""

    def __init__(self, key: PlayerKey, name: str, stamp_ns: int, pose: Poses) -> None:
        self.key = key
        self.waiting: deque[Player] = deque()
        """Poses that the game has yet to see, oldest first."""
        self._heard_ns: int | None = None
        self.live_until_ns = self.leaves_ns = 0
        """Times of arrival, not stamps."""
        self.seen: Player | None = None
        """The last pose that the game has been given."""
        self.restart(name, stamp_ns, pose)

    def hear(self, now_ns: int) -> None:
        if now_ns != self._heard_ns:
            interval_ns = 0 if self._heard_ns is None else now_ns - self._heard_ns
            # Frames of a slow replay are far apart, but they have not stopped.
            self.live_until_ns = now_ns + min(max(SILENCE_NS, 3 * interval_ns), LEAVE_NS)
            self._heard_ns, self.leaves_ns = now_ns, now_ns + LEAVE_NS

    def restart(self, name: str, stamp_ns: int, pose: Poses) -> None:
        self.waiting.append(Player(self.key, name, stamp_ns, pose, fresh=True))
        self.stamp_ns, self.pose = stamp_ns, pose
        self._due_ns = stamp_ns + STEP_NS

    def extend(self, name: str, stamp_ns: int, pose: Poses) -> None:
        while self._due_ns <= stamp_ns:
            fraction = (self._due_ns - self.stamp_ns) / (stamp_ns - self.stamp_ns)
            between = _blend(self.pose, pose, fraction)
            self.waiting.append(Player(self.key, name, self._due_ns, between, fresh=False))
            self._due_ns += STEP_NS
        self.stamp_ns, self.pose = stamp_ns, pose

    def take(self, until_ns: float) -> list[Player]:
        taken = []
        while self.waiting and self.waiting[0].stamp_ns <= until_ns:
            self.seen = self.waiting.popleft()
            taken.append(self.seen)
        return taken


def _blend(a: Poses, b: Poses, fraction: float) -> Poses:
    """Straight lines are near enough between two frames, and far cheaper than rigid bones."""
    # This runs for every player at every step, so it works in place.
    positions = b.positions - a.positions
    positions *= fraction
    positions += a.positions
    rotations = b.rotations * np.copysign(fraction, (a.rotations * b.rotations) @ _SUM)
    rotations += a.rotations * (1 - fraction)
    rotations /= np.sqrt((rotations * rotations) @ _SUM)
    return Poses(positions, rotations, np.minimum(a.confidences, b.confidences))
