"""Loading understudies' recordings.

A process of its own does it, since a parser on a thread would hold the interpreter's lock, and
with it every frame. Run as a program, this module is that process.
"""

import io
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mocap_core.errors import BAD_INPUT, MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_core.takes import Take, is_take, opening_of
from mocap_stage.casting.understudy import idle
from mocap_stage.settings import IDLE, Role

LONGEST_S = 300.0
"""Only so much of a recording is kept: 6 MB."""
RATE_HZ = 30


def read_understudy(path: Path, performer: str) -> Motion:
    if is_take(path):  # A whole night's would take gigabytes
        with Take(path) as take:
            motions = [opening_of(take, performer, LONGEST_S)]
    else:
        motions = read_motions(path)
    for motion in motions:
        if performer.casefold() in ("", motion.performer.casefold()):
            start, end = motion.times[0], min(motion.duration, motion.times[0] + LONGEST_S)
            times = np.linspace(start, end, round((end - start) * RATE_HZ) + 1)
            return Motion(motion.performer, times - start, motion.at(times))
    raise MocapError(f"{path}: {unknown('performer', performer, (m.performer for m in motions))}")


@dataclass
class _Loading:
    motion: Motion | None = None
    problem: str = ""


class Recordings:
    def __init__(self, find: Callable[[str], Path]) -> None:
        self._find = find
        self._loading: dict[tuple[str, str], _Loading] = {}
        self._one_at_a_time = threading.Lock()

    def prepare(self, roles: Iterable[Role]) -> None:
        """Starts to load what these roles need, tries again what failed, and forgets the rest."""
        wanted = {_choice(role) for role in roles if role.understudy not in ("", IDLE)}
        kept = {key: each for key, each in self._loading.items() if not each.problem}
        self._loading = {key: kept.get(key) or self._start(*key) for key in wanted}

    def motion_of(self, role: Role) -> Motion:
        """The idle pose stands in for a recording that is broken or not ready."""
        loading = self._loading.get(_choice(role))
        return (loading and loading.motion) or idle()

    def problems(self) -> list[str]:
        return [each.problem for each in self._loading.values() if each.problem]

    def _start(self, understudy: str, performer: str) -> _Loading:
        loading = _Loading()

        def load() -> None:
            try:
                with self._one_at_a_time:
                    loading.motion = _in_a_process(self._find(understudy), performer)
            except (MocapError, OSError, ValueError) as error:
                loading.problem = f"an understudy will only stand idle: {error}"

        threading.Thread(target=load, daemon=True).start()
        return loading


def _choice(role: Role) -> tuple[str, str]:
    return role.understudy, role.understudy_performer


def _in_a_process(path: Path, performer: str) -> Motion:
    command = [sys.executable, "-m", __name__, str(path), performer]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode(errors="replace").splitlines()
        raise MocapError(said[-1] if said else f"reading {path} was cut short")
    stream = io.BytesIO(done.stdout)
    times, *arrays = (np.load(stream) for _ in range(4))
    return Motion(performer, times, Poses(*arrays))


def _main(path: str, performer: str) -> None:
    try:
        motion = read_understudy(Path(path), performer)
    except MocapError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    poses, stream = motion.poses, io.BytesIO()
    for array in (motion.times, poses.positions, poses.rotations, poses.confidences):
        np.save(stream, array.astype(np.float32))
    sys.stdout.buffer.write(stream.getvalue())


if __name__ == "__main__":
    _main(*sys.argv[1:])
