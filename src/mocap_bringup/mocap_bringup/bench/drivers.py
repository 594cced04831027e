"""The Xsens driver at a studio's full load: `mocap sim`, the real node, DDS and a subscriber."""

import contextlib
import itertools
import socket
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import psutil

from mocap_bringup.bench.checks import Check, at_least, at_most
from mocap_bringup.bench.processes import START_WITHIN_S, node_command, running_process
from mocap_bringup.bench.worker import Worker, cpu_seconds
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.motion_files import read_motions

ACTORS = 4
RATE = 240
DRAIN_S = 1.0
"""For the last frames to arrive, and for the driver to forget the last sender."""


def measure(clips: Sequence[Path], seconds: int, fingers: bool) -> Iterator[Check]:
    files = list(itertools.islice(itertools.cycle(clips), ACTORS))
    motions = [motion for file in files for motion in read_motions(file)]
    if len(motions) != ACTORS or max(motion.duration for motion in motions) < 1:
        raise MocapError("each clip must hold one performer, and one must last a second")
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    simulator = [sys.executable, "-m", "mocap_bringup", "sim", "xsens", *map(str, files), "--loop"]
    simulator += ["--port", str(port), *(["--fingers"] if fingers else [])]

    with contextlib.ExitStack() as running:
        counter = Worker("mocap_bringup.bench.ros.counter:Counter", "bench")
        running.callback(counter.close)
        driver = node_command("mocap_drivers.ros.drivers:xsens", "bench", "error", port=port)
        node = running.enter_context(running_process(driver))
        with running_process(simulator) as warm_up:
            deadline = time.monotonic() + START_WITHIN_S
            while not _take(counter, after_s=0.2):
                if time.monotonic() > deadline or (node.poll(), warm_up.poll()) != (None, None):
                    raise MocapError("the driver or its simulator did not start")
        _take(counter, after_s=DRAIN_S)

        # The node's idle time while the simulator starts counts against it.
        process = psutil.Process(node.pid)
        cpu = cpu_seconds(process)
        length = ["--rate", str(RATE), "--seconds", str(seconds - 0.5 / RATE)]
        with running_process(simulator + length) as sending:
            status = sending.wait()
        arrivals = _take(counter, after_s=DRAIN_S)
        if status or node.poll() is not None or len(arrivals) < 2:
            raise MocapError("the driver or its simulator stopped early")
        cpu = cpu_seconds(process) - cpu

    arrived_ns, stamps_ns, bodies = np.array(arrivals).T
    sent, name = ACTORS * RATE * seconds, f"{ACTORS} Xsens actors at {RATE} Hz"
    yield at_most(f"{name}: bodies lost, of {sent}", abs(sent - bodies.sum()), 0)
    yield at_most(f"{name}: the driver's CPU, % of a core", 100 * cpu / seconds, 50)
    rate = (RATE * seconds - 1) * NANOSECONDS / np.ptp(arrived_ns)
    yield at_least("Rate that the simulator kept, Hz", rate, 0.98 * RATE)
    yield Check("Bodies in a message, mean", float(bodies.mean()))
    for percentile in (50, 99):
        delay_ms = np.percentile(arrived_ns - stamps_ns, percentile) / 1e6
        yield Check(f"From capture to the subscriber, p{percentile}, ms", float(delay_ms))


def _take(counter: Worker, after_s: float) -> list[tuple[int, int, int]]:
    time.sleep(after_s)
    counter.start("take")
    arrivals: list[tuple[int, int, int]] = counter.result()
    return arrivals
