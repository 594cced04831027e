"""Real processes under test."""

import contextlib
import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest


def wait_for(condition, what="the condition", timeout=30.0):
    """Returns the first truthy result of `condition`, or fails the test at the deadline."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            pytest.fail(f"waited {timeout} s for {what}")
        time.sleep(0.02)
    return result


class Process(subprocess.Popen):
    """A program whose stdout and stderr go to one file."""

    def __init__(self, command, log, **options):
        self._log = log
        with log.open("wb") as file:
            super().__init__(
                [str(part) for part in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
                **options,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for_output(self, text, timeout=30.0):
        wait_for(lambda: text in self.output, f"{text!r} from {self.args}", timeout)

    def end(self):
        """Asks first, because a killed DDS participant leaves its shared memory behind."""
        if self.poll() is not None:
            return
        family = psutil.Process(self.pid).children(recursive=True)
        self.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.wait(5)
        for process in (*family, self):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.wait()


class Processes(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self._folder = folder
        self._count = 0

    def start(self, *command, **options):
        self._count += 1
        process = Process(command, self._folder / f"process-{self._count}.log", **options)
        # pytest shows what was printed only when the test fails.
        self.callback(lambda: print(f"--- {process.args}\n{process.output[-4000:]}"))
        self.callback(process.end)
        return process

    def mocap(self, *arguments, **options):
        return self.start(sys.executable, "-m", "mocap_bringup", *arguments, **options)

    def node(self, package, executable, namespace, **parameters):
        """Starts an installed node as `ros2 run` would."""
        index = pytest.importorskip("ament_index_python", reason="needs ROS")
        program = Path(index.get_package_prefix(package), "lib", package, executable)
        arguments = ["--ros-args", "-r", f"__ns:=/{namespace}"]
        for key, value in parameters.items():
            arguments += ["-p", f"{key}:={json.dumps(value, default=str, ensure_ascii=False)}"]
        return self.start(sys.executable, program, *arguments)


@contextlib.contextmanager
def housed_in(folder):
    """`Processes` for a fixture that outlasts a test, kept out of the user's cache and state."""
    with pytest.MonkeyPatch.context() as patch, Processes(folder) as processes:
        for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "ROS_LOG_DIR"):
            patch.setenv(variable, str(folder / variable))
        yield processes
