"""A long night: a full show with a crowd on stage, and an audience that comes and goes.

The run is split in six. The first sixth fills the histories that keep a minute or so, and the last
is compared with the second.
"""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.processes import node_command
from mocap_bringup.bench.ros.soak.kills import expected_signs
from mocap_bringup.bench.ros.soak.probe import probing
from mocap_bringup.bench.ros.soak.signs import Signs
from mocap_bringup.bench.ros.soak.theatre import Theatre
from mocap_bringup.bench.ros.soak.visitors import Visitors
from mocap_bringup.bench.ros.soak.witness import Witness
from mocap_bringup.bench.soak_plan import PATIENCE_S, Plan
from mocap_bringup.bench.spectators import Audience, Spectator
from mocap_bringup.bench.stand import latencies
from mocap_bringup.bench.worker import cpu_seconds
from mocap_core.errors import MocapError
from mocap_relay.settings import DEFAULT_WORLD

RATE = 30
CLIPS = 4  # Reading more would keep the crowd from a busy machine's stage for a minute
TURNOVER_S = 2.0
SPANS, EARLY, LATE = 6, 1, 5
SAMPLE_S = 1.0
MOST_GROWTH_MB = 5
"""In 30 minutes, 4,800 visitors come between the two sixths: this is 1 kB for each."""
MOST_DESCRIPTORS = 4
"""The visitors who are present at a sample have more or fewer connections."""
MOST_LATENCY_RATIO = {50: 1.25, 99: 2.0}
OURS = ("sim", "troupe")
_THINNING = 7

Series = dict[tuple[str, str], list[float]]
"""Samples, by process or gateway and by quantity."""


def measure(plan: Plan, folder: Path) -> Iterator[Check]:
    signs = Signs()
    expected = [*expected_signs(plan.parts), "crowd at the relay", "crowd at the edge"]
    with Theatre(folder) as theatre:
        probe = theatre.enter_context(probing(signs))
        theatre.start_full_show(plan.clips[0], plan.parts, probe.vmc_port)
        troupe = {"avatars": plan.avatars, "rate": RATE, "turnover": TURNOVER_S}
        entry, clips = "mocap_bringup.bench.ros.soak.troupe:main", [*map(str, plan.clips[:CLIPS])]
        theatre.start("troupe", node_command(entry, DEFAULT_WORLD, "warn", clips=clips, **troupe))
        ports = {"relay": theatre.port, "edge": theatre.edge_port}

        def wait_until_all_works(when: str) -> None:
            # Only for a moment: these clients cost more than all the visitors.
            now = time.time()
            with Witness(ports["relay"], "relay", signs), Witness(ports["edge"], "edge", signs):
                theatre.wait_for(lambda: signs.lacking(expected, now), when)

        wait_until_all_works("after the start")
        processes = {name: each for name, each in theatre.processes().items() if name not in OURS}
        cpu = {name: cpu_seconds(process) for name, process in processes.items()}
        descriptors = {where: processes[where].num_fds() for where in ports}
        with contextlib.closing(Audience()) as audience:
            sitters = {where: Spectator(port, keep=True) for where, port in ports.items()}
            for sitter in sitters.values():
                audience.add(sitter)
            visitors, spans = Visitors(audience, list(ports.values())), []
            for _ in range(SPANS):
                series: Series = defaultdict(list)
                end = time.monotonic() + plan.endurance_s / SPANS
                while (now := time.monotonic()) < end:
                    _host(audience, visitors, min(now + SAMPLE_S, end))
                    _sample(processes, sitters, series)
                    _free_the_disk(theatre.takes)
                spans.append(series)
        cpu = {name: cpu_seconds(process) - cpu[name] for name, process in processes.items()}
        yield Check("endurance: visitors who came and went", visitors.arrivals)
        for name in processes:
            yield from _compare(name, spans[EARLY], spans[LATE])
            yield Check(f"endurance: {name}: CPU, % of a core", 100 * cpu[name] / plan.endurance_s)
        for where in ports:
            yield from _compare_delivery(where, spans[EARLY], spans[LATE])
            # Or a show that delivers little throughout would pass as flat.
            rate = sum(spans[LATE][where, "frames"]) * SPANS / plan.endurance_s
            yield at_least(f"endurance: at the {where}, poses a second", rate, plan.avatars * RATE)
        for where, before in descriptors.items():
            kept = _descriptors_kept(processes[where], before)
            yield at_most(f"endurance: {where}: descriptors kept after the audience left", kept, 0)
        wait_until_all_works("after the last visitor left")
    yield from theatre.checks("endurance")


def _host(audience: Audience, visitors: Visitors, until: float) -> None:
    def step() -> bool:
        visitors.step()
        return time.monotonic() >= until

    audience.read_until(step)


def _sample(
    processes: dict[str, psutil.Process], sitters: dict[str, Spectator], series: Series
) -> None:
    for name, process in processes.items():
        try:
            memory = process.memory_info()
            # What is shared is libraries, and DDS's segments, whose pages each reader counts again.
            series[name, "memory"].append((memory.rss - memory.shared) / 1e6)
            series[name, "descriptors"].append(process.num_fds())
            series[name, "threads"].append(process.num_threads())
        except psutil.NoSuchProcess:
            raise MocapError(f"{name} has ended; see its log with --keep") from None
    for where, sitter in sitters.items():
        messages = sitter.take_decoded(0)
        series[where, "frames"].append(sum(len(records.slots) for _, records in messages))
        series[where, "latency"] += (1e3 * latencies(messages)[::_THINNING]).tolist()


def _descriptors_kept(gateway: psutil.Process, before: int) -> int:
    deadline = time.monotonic() + PATIENCE_S
    while gateway.num_fds() > before and time.monotonic() < deadline:
        time.sleep(0.1)
    return max(gateway.num_fds() - before, 0)


def _free_the_disk(takes: Path) -> None:
    """The recorder writes 10 GB an hour, in files that it does not open again once closed."""
    for file in sorted(takes.glob("*/*.mcap"), key=lambda file: file.stat().st_mtime)[:-1]:
        file.unlink()


def _compare(name: str, early: Series, late: Series) -> Iterator[Check]:
    for what, unit, limit in (
        ("memory", ", MB", MOST_GROWTH_MB),
        ("descriptors", "", MOST_DESCRIPTORS),
        ("threads", "", MOST_DESCRIPTORS),
    ):
        start, end = (np.median(span[name, what]) for span in (early, late))
        title = f"endurance: {name}: growth of {what}, from {start:.4g} to {end:.4g}{unit}"
        yield at_most(title, end - start, limit)


def _compare_delivery(where: str, early: Series, late: Series) -> Iterator[Check]:
    name = f"endurance: at the {where},"
    for share, limit in MOST_LATENCY_RATIO.items():
        start, end = (np.percentile(span[where, "latency"], share) for span in (early, late))
        yield at_most(f"{name} latency p{share}, {end:.1f} ms over {start:.1f}", end / start, limit)
    first, last = (sum(span[where, "frames"]) for span in (early, late))
    yield at_least(f"{name} poses delivered, {last} over {first}", last / max(first, 1), 0.99)
