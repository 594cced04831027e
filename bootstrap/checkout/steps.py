"""Set-up steps that run only when their inputs change, and are safe to interrupt."""

import contextlib
import fcntl
import hashlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from checkout.errors import SetupError

LOG_TAIL_LINES = 25


def fingerprint(files: Iterable[Path], *facts: object) -> str:
    """A digest that changes when any file's name or content, or any fact, does."""
    digest = hashlib.sha256(repr(facts).encode())
    for file in sorted(files):
        digest.update(os.fsencode(file) + b"\0" + file.read_bytes())
    return digest.hexdigest()


class Steps:
    """Runs steps and remembers, in `folder`, which have finished with which inputs."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._log = folder / "setup.log"
        self._title = ""
        self._started = 0.0

    @contextlib.contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keeps a second `./mocap` from installing over this one."""
        with (self._folder / "lock").open("w") as lock:
            # Late, because another that finds nothing to do holds the lock only for a moment.
            words = "Waiting for another ./mocap to finish setting up"
            notice = threading.Timer(1, print, [words], {"file": sys.stderr})
            notice.daemon = True
            notice.start()
            fcntl.flock(lock, fcntl.LOCK_EX)
            notice.cancel()
            yield

    def ensure(
        self, name: str, title: str, inputs: str, product: Path, action: Callable[[], object]
    ) -> None:
        """Calls `action` unless it last finished with these inputs and its product remains."""
        stamp = self._folder / f"{name}.done"
        if product.exists() and stamp.exists() and stamp.read_text() == inputs:
            return
        # Without its stamp, a step that is cut short runs again next time.
        stamp.unlink(missing_ok=True)
        self._title, self._started = title, time.monotonic()
        self._log.write_text("")
        print(f"{title} ...", end="" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)
        action()
        stamp.write_text(inputs)
        self._show("done in ", end="\n")

    def run(
        self,
        command: Sequence[str | Path],
        environment: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        """Runs one command of the current step. Its output is shown only if it fails."""
        with self._log.open("ab") as log:
            process = subprocess.Popen(
                command,
                env=environment,
                cwd=cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            while process.returncode is None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=1)
                if sys.stderr.isatty():
                    self._show("", end="")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if process.returncode:
            tail = self._log.read_text(errors="replace").splitlines()[-LOG_TAIL_LINES:]
            print("", *tail, sep="\n", file=sys.stderr)
            raise SetupError(f"{self._title} failed; the whole output is in {self._log}")

    def _show(self, state: str, end: str) -> None:
        start = "\r" if sys.stderr.isatty() else ""
        line = f"{start}{self._title} ... {state}{time.monotonic() - self._started:.0f} s"
        print(line, end=end, file=sys.stderr, flush=True)
