"""What each command that reads recordings costs at ten times the usual length."""

import contextlib
import io
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mocap_bringup import cli
from mocap_bringup.bench.checks import Check, at_most
from mocap_bringup.bench.crowd import RATE, Crowd
from mocap_bringup.bench.soak_plan import Plan
from mocap_bringup.bench.worker import Worker
from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import write_motions
from mocap_core.poses import Poses
from mocap_core.takes import Take

TIMES = 10
MOST_CPU_RATIO = 15
"""Linear is 10 and quadratic 100. The rest is for caches and a busy machine."""
MOST_COPIES = 5
"""A file's own skeleton has more joints than the rig, and is held while it is retargeted."""
MOST_STREAMED_COPIES = 0.1
POSE_BYTES = rig.COUNT * 8 * 8
"""A position, a rotation and a confidence for each joint, in double precision."""


class Job(NamedTuple):
    name: str
    command: str
    """Its words are `mocap`'s arguments, or `open` for what a replay does before it plays."""
    suffix: str
    seconds: float = 30
    performers: int = 1
    most_copies: float = MOST_COPIES


JOBS = (
    Job("convert BVH to CSV", "convert {input} {output}.csv", ".bvh"),
    Job("convert CSV to a take", "convert {input} {output}", ".csv"),
    Job("convert a take to BVH", "convert {input} {output}.bvh", "", 40, 4, MOST_STREAMED_COPIES),
    Job("check a show", "check {show}", ".bvh"),
    Job("play basketball on a BVH", "play basketball {input}", ".bvh"),
    Job(
        "play football on a take",
        "play football {input} --set players=P0",
        "",
        40,
        4,
        MOST_STREAMED_COPIES,
    ),
    Job("eval body", "eval body {input} --method procedural", ".npz", 5, 2),
    Job("open a take to replay", "open {input}", "", 40, 4, MOST_STREAMED_COPIES),
)


def measure(plan: Plan, folder: Path) -> Iterator[Check]:
    folder.mkdir()
    crowd = Crowd(plan.clips[:4])
    for job in JOBS:
        yield from measure_job(job, crowd, folder)


def measure_job(job: Job, crowd: Crowd, folder: Path) -> Iterator[Check]:
    """In a process of its own, which first does the job once to warm up."""
    costs = []
    with contextlib.closing(Worker(f"{__name__}:Meter")) as meter:
        for run, times in enumerate((1, 1, TIMES)):
            meter.start("run", _arguments(folder, crowd, job, times, run))
            costs.append(meter.result())
    _, (usual_s, usual_bytes), (long_s, long_bytes) = costs
    added_poses = (TIMES - 1) * job.seconds * RATE * job.performers
    copies = (long_bytes - usual_bytes) / (added_poses * POSE_BYTES)
    cpu, memory = f"CPU at {TIMES} times the length", "more memory, in copies of the added poses"
    yield at_most(f"{job.name}: {cpu}, ratio", long_s / usual_s, MOST_CPU_RATIO)
    yield at_most(f"{job.name}: {memory}", copies, job.most_copies)


def _arguments(folder: Path, crowd: Crowd, job: Job, times: int, run: int) -> list[str]:
    frames = round(job.seconds * times * RATE)
    recording = folder / f"{job.performers}x{frames}{job.suffix}"
    if not recording.exists():
        clock = np.arange(frames) / RATE
        poses = Poses.stack([crowd.at(now, job.performers) for now in clock])
        motions = [Motion(f"P{n}", clock, poses[:, n]) for n in range(job.performers)]
        write_motions(recording, motions)
    (show := folder / "show.yaml").write_text(f"sources: [{{type: bvh, file: {recording.name}}}]")
    paths = {"input": recording, "output": folder / f"{job.name} {run}", "show": show}
    return [word.format_map(paths) for word in job.command.split()]


class Meter:
    def run(self, arguments: list[str]) -> tuple[float, int]:
        """CPU seconds, and the most bytes that this process has held so far."""
        began_s, said = time.process_time(), io.StringIO()
        if arguments[0] == "open":
            _open_and_seek(Path(arguments[1]))
        else:
            with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
                status = cli.main(arguments)
            if status:
                raise MocapError(said.getvalue())
        # Not `getrusage`, whose peak starts at the parent's.
        [peak_kb] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
        return time.process_time() - began_s, 1024 * int(peak_kb)

    def close(self) -> None:
        pass


def _open_and_seek(path: Path) -> None:
    for _ in range(20):  # Once is too brief to time
        with Take(path) as take:
            next(take.read([take.bodies_topic()], (take.start_ns + take.end_ns) // 2))
