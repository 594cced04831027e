"""Signs of life: what the parts of a show are seen to deliver, and how recent it is."""

import threading
import time
from collections import Counter
from collections.abc import Iterable

CURRENT_S = 0.5


class Signs:
    """Any thread may use it. Times are seconds since 1970."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._lock = threading.Lock()
        self._captured: dict[str, float] = {}
        self._due: dict[str, float] = {}
        self._silences: dict[str, float] = {}

    def note(self, sign: str, captured: float, period_s: float = 0.0) -> None:
        """`period_s` is for a sign that is only given now and then."""
        with self._lock:
            if captured > self._captured.get(sign, 0):
                self._silences[sign] = self._silence(sign)
                self._captured[sign], self._due[sign] = captured, time.time() + period_s
                self.counts[sign] += 1

    def lacking(self, signs: Iterable[str], since: float) -> list[str]:
        """Those that have stopped coming, or that show nothing captured after a time."""
        with self._lock:
            return [
                sign
                for sign in signs
                if self._captured.get(sign, 0) <= since or self._due[sign] < time.time() - CURRENT_S
            ]

    def take_silences(self) -> dict[str, float]:
        """The longest that each has been overdue since the last call."""
        with self._lock:
            silences = {sign: self._silence(sign) for sign in self._due}
            self._silences = {}
            return silences

    def _silence(self, sign: str) -> float:
        now = time.time()
        return max(self._silences.get(sign, 0), now - self._due.get(sign, now))
