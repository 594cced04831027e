"""`mocap bench ramp`."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from mocap_bringup.arguments import number
from mocap_bringup.bench import ramp, reporting
from mocap_bringup.bench.checks import Check
from mocap_bringup.bench.crowd import Crowd, default_clips
from mocap_core.errors import MocapError
from mocap_relay.gateway.scene import MAX_OCCUPANTS
from mocap_relay.running import allow_many_sockets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    reporting.add_common_arguments(parser)
    add, most = parser.add_argument, MAX_OCCUPANTS
    add("--interval", type=number(float, 0.001, 60), default=0.05, help="seconds between avatars")
    add("--spectators", type=number(int, 1, 1999), default=1)
    add("--limit", type=number(int, 1, most), default=most, help="most avatars to try")
    add("--out", type=Path, default=Path("ramp"), help="writes OUT.csv and OUT.png")


def run(arguments: argparse.Namespace) -> int:
    reporting.use_private_ros()
    allow_many_sockets()
    crowd = Crowd(arguments.clips or default_clips())
    return reporting.report(_ramp(crowd, arguments), arguments.json)


def _ramp(crowd: Crowd, arguments: argparse.Namespace) -> Iterator[Check]:
    table, plot = Path(f"{arguments.out}.csv"), Path(f"{arguments.out}.png")
    if not os.access(table.parent, os.W_OK):
        raise MocapError(f"cannot write in {table.parent}")
    rows = []
    for row in ramp.ramp(crowd, arguments.spectators, arguments.interval, arguments.limit):
        rows.append(row)
        ramp.write_csv(table, rows)  # Each time, so that Ctrl-C loses nothing
        progress = (
            f"{row.avatars} avatars: {row.loss_percent:.1f}% lost, {row.latency_p50_ms:.0f} ms"
        )
        print(progress, file=sys.stderr)
    ramp.write_plot(plot, rows, f"One relay, {arguments.spectators} watching")
    print(f"Wrote {table} and {plot}", file=sys.stderr)
    first_loss = next((index for index, row in enumerate(rows) if not row.sound), len(rows))
    yield Check(
        "Avatars at 60 Hz before the first loss", rows[first_loss - 1].avatars if first_loss else 0
    )
    yield Check(
        "Most avatars without loss", max((row.avatars for row in rows if row.sound), default=0)
    )
