"""How a source is doing: its rate, its losses, and why it is silent."""

from collections.abc import Callable
from typing import NamedTuple

from mocap_drivers.capture import Capture

REPORT_EVERY_S = 1.0
QUIET_S = 3.0
HEAVY_LOSS_PERCENT = 5.0
WAITING = "waiting"
"""The message while nothing comes, until that has lasted `QUIET_S`."""


class Report(NamedTuple):
    ok: bool
    message: str
    values: dict[str, float]
    silent: bool = False


class Health:
    """`explain_silence` is the device's. Times are seconds on a steady clock."""

    def __init__(self, explain_silence: Callable[[bool], str], now_s: float) -> None:
        self._explain_silence = explain_silence
        self._data_s = self._since_s = now_s
        self._heard_s = now_s - QUIET_S
        self._lost_in_all = self._bad_in_all = 0
        self._start_period()

    def note(self, capture: Capture, now_s: float) -> Report | None:
        """Counts a capture, and returns a report when one is due."""
        for frame in (*capture.bodies, *capture.trackers):
            self._count("performer", frame.origin.source, *frame.ids)
        for things in capture.objects:
            self._count("object", things.origin.source, *things.ids)
        for reading in capture.readings:
            self._count("sensor", "", reading.sensor)
        self._lost += capture.lost
        self._lost_in_all += capture.lost
        self._bad_in_all += len(capture.problems)
        if capture.problems:
            self._problem = str(capture.problems[-1])
        if capture.packets:
            self._heard_s = now_s
        if capture.has_data:
            self._data_s = now_s
        if now_s < self._since_s + REPORT_EVERY_S:
            return None
        report = self._report(now_s)
        self._since_s = now_s
        self._start_period()
        return report

    def _start_period(self) -> None:
        self._samples: dict[tuple[str, str, str], int] = {}
        self._lost, self._problem = 0, ""

    def _count(self, kind: str, source: str, *ids: str) -> None:
        for id in ids:
            self._samples[kind, source, id] = self._samples.get((kind, source, id), 0) + 1

    def _report(self, now_s: float) -> Report:
        samples = self._samples
        rate = max(samples.values(), default=0) / (now_s - self._since_s)
        loss = 100 * self._lost / max(self._lost + sum(samples.values()), 1)
        values = {
            "performers": sum(kind == "performer" for kind, _, _ in samples),
            "rate_hz": round(rate, 1),
            "loss_percent": round(loss, 1),
            "lost_samples": self._lost_in_all,
            "bad_packets": self._bad_in_all,
        }
        if now_s - self._data_s >= QUIET_S:
            causes = self._explain_silence(now_s - self._heard_s < QUIET_S)
            causes += f" ({self._problem})" if self._problem else ""
            return Report(False, causes, values, silent=True)
        if self._problem:
            return Report(False, self._problem, values)
        if loss > HEAVY_LOSS_PERCENT:
            return Report(False, "samples are being lost on their way from the device", values)
        return Report(True, "receiving" if self._data_s > self._since_s else WAITING, values)
