"""Telling the gateway's time from our own."""

from collections import deque

SAMPLES = 8


class ClockSync:
    def __init__(self, offset: float = 0.0) -> None:
        self.offset = offset
        """Seconds to add to our clock to get the gateway's."""
        self.round_trip = 0.0
        self._samples: deque[tuple[float, float]] = deque(maxlen=SAMPLES)

    def __len__(self) -> int:
        return len(self._samples)

    def add(self, sent: float, answered: float, received: float) -> None:
        """One ping: sent and received on our clock, answered on the gateway's."""
        self._samples.append((received - sent, answered - (sent + received) / 2))
        # Queues make a trip lopsided, so the quickest one is the most truthful.
        self.round_trip, self.offset = min(self._samples)
