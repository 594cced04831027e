"""A rate limit that allows bursts."""


class Allowance:
    def __init__(self, per_second: float, burst: float) -> None:
        self._rate, self._burst = per_second, burst
        self._left, self._counted = burst, 0.0

    def take(self, now: float, cost: float = 1) -> bool:
        """Whether there was enough. If not, nothing is taken."""
        self._left = min(self._left + max(now - self._counted, 0) * self._rate, self._burst)
        self._counted = now
        enough = self._left >= cost
        self._left -= cost * enough
        return enough
