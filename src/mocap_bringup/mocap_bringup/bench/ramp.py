"""`mocap bench ramp`: adds avatars until data is lost."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_bringup.bench.crowd import Crowd
from mocap_bringup.bench.stand import Stand, latencies
from mocap_core import rig

RATE = 60
LOSS_LIMIT_PERCENT = 1.0
LATENCY_LIMIT_MS = 50.0
ROWS_PAST_THE_LIMIT = 3
BYTES_PER_BODY = rig.COUNT * (3 + 4 + 1) * 4


class Row(NamedTuple):
    time_s: float
    """Of motion played; the stream rests between rows, so that each is counted exactly."""
    avatars: int
    sent_kb_s: float
    """Pose arrays published on DDS."""
    received_kb_s: float
    """By each spectator."""
    loss_percent: float
    latency_p50_ms: float
    latency_p99_ms: float

    @property
    def sound(self) -> bool:
        # A chain that cannot keep up may drop nothing within one second, but it falls behind.
        return self.loss_percent <= LOSS_LIMIT_PERCENT and self.latency_p50_ms < LATENCY_LIMIT_MS


def ramp(crowd: Crowd, spectators: int, interval: float, limit: int) -> Iterator[Row]:
    """A row for each second, with one more avatar every `interval` seconds."""
    with Stand(crowd) as stand:
        (watcher,) = stand.seat(1, keep=True)
        stand.seat(spectators - 1)
        failures = second = avatars = 0
        while failures < ROWS_PAST_THE_LIMIT and avatars < limit:
            counts = [min(1 + int((second + f / RATE) / interval), limit) for f in range(RATE)]
            run = stand.play(counts, RATE)
            second, avatars = second + 1, counts[-1]
            late = np.percentile(latencies(watcher.take_decoded(run.stamps[0])), [50, 99])
            sent, received = run.published * BYTES_PER_BODY, float(run.state_bytes.mean())
            row = Row(
                second, avatars, sent / 1e3, received / 1e3, max(100 - run.percent, 0), *1e3 * late
            )
            failures = 0 if row.sound else failures + 1
            yield row


def write_csv(path: Path, rows: Sequence[Row]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([Row._fields, *([f"{v:.6g}" for v in row] for row in rows)])


def write_plot(path: Path, rows: Sequence[Row], title: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 7), layout="constrained")
    figure.suptitle(title)
    panels = {
        "kB/s": {"sent_kb_s": "published on DDS", "received_kb_s": "received by each spectator"},
        "loss, %": {"loss_percent": "avatar-frames not delivered"},
        "latency, ms": {"latency_p50_ms": "median", "latency_p99_ms": "p99"},
    }
    for axes, (unit, lines) in zip(figure.subplots(3, sharex=True), panels.items(), strict=True):
        for column, label in lines.items():
            axes.plot(
                [row.avatars for row in rows], [getattr(row, column) for row in rows], label=label
            )
        axes.set(ylabel=unit, yscale="linear" if unit.endswith("%") else "log")
        axes.grid(alpha=0.3)
        axes.legend()
    axes.set_xlabel("avatars at 60 Hz")
    figure.savefig(path, dpi=100)
