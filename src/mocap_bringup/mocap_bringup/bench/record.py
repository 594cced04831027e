"""A crowd through the real stage and the real recorder, counted again from the take on disk."""

import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import psutil

from mocap_bringup.bench.checks import Check, at_most
from mocap_bringup.bench.crowd import RATE, Crowd
from mocap_bringup.bench.processes import START_WITHIN_S, node_command, running_process
from mocap_bringup.bench.worker import Worker, cpu_seconds
from mocap_core import skeletons_cdr
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.takes import Take
from mocap_core.takes.metadata import read_about

WORLD = "bench"
SOURCE, STAGED, EVENTS = "sources/skeletons", "skeletons", "events"
ROUND_S = 2
"""The crowd plays for this long between two looks at the recorder's memory."""
WARM_UP_ROUNDS = 2
DRAIN_S = 1.0
MOST_GROWTH_MB = 10
"""A second of this crowd is 8 MB, so a recorder that kept what it wrote would be far beyond it."""


def measure(crowd: Crowd, avatars: int, seconds: int) -> Iterator[Check]:
    rounds = -(-seconds // ROUND_S)
    with tempfile.TemporaryDirectory(prefix="mocap-") as name:
        folder = Path(name)
        with contextlib.ExitStack() as running:
            publisher = Worker("mocap_bringup.bench.ros.publisher:Publisher", crowd, WORLD, SOURCE)
            running.callback(publisher.close)
            stage = node_command(
                "mocap_stage.node:main", WORLD, cast_file=str(folder / "cast.json")
            )
            running.enter_context(running_process(stage))
            recorder = node_command(
                "mocap_stage.takes.ros.recorder:main", WORLD, folder=name, start=True
            )
            process = psutil.Process(running.enter_context(running_process(recorder)).pid)

            def play(start_s: float) -> int:
                moments = [start_s + frame / RATE for frame in range(ROUND_S * RATE)]
                publisher.start("play", [avatars] * len(moments), RATE, moments)
                _, _, raised = publisher.result()
                return int(raised)

            deadline, events = time.monotonic() + START_WITHIN_S, 0
            while not any(read_about(each).performers for each in folder.iterdir()):
                if time.monotonic() > deadline:
                    raise MocapError("the stage or the recorder did not start")
                play(0)
            for _ in range(WARM_UP_ROUNDS):
                play(0)

            began_ns, cpu = time.time_ns(), cpu_seconds(process)
            memory_mb = []
            for number in range(rounds):
                events += play(number * ROUND_S)
                memory_mb.append(process.memory_info().rss / 1e6)
            length_s, cpu = (time.time_ns() - began_ns) / NANOSECONDS, cpu_seconds(process) - cpu
            time.sleep(DRAIN_S)
        (path,) = (each for each in folder.iterdir() if each.is_dir())
        with Take(path) as take:
            found = _count(take, began_ns)
            size_mb = sum(file.stat().st_size for file in path.iterdir()) / 1e6
            disk_rate = size_mb / take.duration

    sent, name = avatars * rounds * ROUND_S * RATE, f"{avatars} avatars at {RATE} Hz"
    yield at_most(f"{name}: source bodies lost, of {sent}", abs(sent - found[SOURCE]), 0)
    yield at_most(f"{name}: staged bodies lost, of {sent}", abs(sent - found[STAGED]), 0)
    yield at_most(f"{name}: events lost, of {events}", abs(events - found[EVENTS]), 0)
    third = max(rounds // 3, 1)
    growth_mb = np.median(memory_mb[-third:]) - np.median(memory_mb[:third])
    yield at_most("The recorder's memory, last third less first, MB", growth_mb, MOST_GROWTH_MB)
    yield Check("The recorder's memory, most, MB", max(memory_mb))
    yield Check("The recorder's CPU, % of a core", 100 * cpu / length_s)
    yield Check("Written to the disk, MB/s", disk_rate)


def _count(take: Take, from_ns: int) -> Counter[str]:
    """The bodies that were captured, and the benchmark's events that were raised, since then."""
    found, reader = Counter[str](), skeletons_cdr.Reader()
    topics = {take.topic(topic): topic for topic in (SOURCE, STAGED, EVENTS)}
    for entry in take.read(topics, from_ns):
        if topics[entry.topic] == EVENTS:
            seconds, nanoseconds = np.frombuffer(entry.data, "<u4", 2, 4).tolist()
            new = seconds * NANOSECONDS + nanoseconds >= from_ns
            found[EVENTS] += new and f"/{WORLD}/crowd".encode() in entry.data
        else:
            origin, (_, ids, _), _ = reader.decode(entry.data)
            found[topics[entry.topic]] += len(ids) * (origin.stamp_ns >= from_ns)
    return found
