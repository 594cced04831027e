"""What a gateway costs."""

from dataclasses import dataclass

import psutil

from mocap_relay.office.requests import Fields

LEAST_SPAN_S = 0.9


@dataclass(slots=True)
class Traffic:
    """Totals of all of a gateway's WebSockets."""

    sent_bytes: int = 0
    received_bytes: int = 0
    refusals: int = 0


class Meter:
    def __init__(self, now: float) -> None:
        self.traffic = Traffic()
        self._process = psutil.Process()
        self._then, self._totals = now, self._read()
        self.load = self._load(0, 0, 0)
        """Over the last second."""

    def update(self, now: float) -> None:
        if (span := now - self._then) >= LEAST_SPAN_S:
            before, self._totals, self._then = self._totals, self._read(), now
            pairs = zip(self._totals, before, strict=True)
            self.load = self._load(*((total - old) / span for total, old in pairs))

    def _read(self) -> tuple[float, float, float]:
        cpu = self._process.cpu_times()
        return self.traffic.sent_bytes, self.traffic.received_bytes, cpu.user + cpu.system

    def _load(self, sent: float, received: float, cpu: float) -> Fields:
        return {
            "sent_kb_s": round(sent / 1e3, 2),
            "received_kb_s": round(received / 1e3, 2),
            "cpu_percent": round(100 * cpu, 1),
            "memory_mb": round(self._process.memory_info().rss / 1e6, 1),
        }
