"""Starting the real nodes that a benchmark measures."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator

from mocap_core.errors import MocapError

START_WITHIN_S = 90.0


def program(name: str) -> str:
    """Its path. Debian keeps some that need no privileges off an ordinary user's PATH."""
    path = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/sbin"])
    if not (found := shutil.which(name, path=path)):
        raise MocapError(f"this needs the program {name}, which is not on PATH")
    return found


def node_command(
    entry: str, world: str, log_level: str = "warn", **parameters: object
) -> list[str]:
    """`entry` is the node's `module:function`."""
    module, function = entry.split(":")
    command = [sys.executable, "-c", f"from {module} import {function}; {function}()"]
    command += ["--ros-args", "--log-level", log_level, "-r", f"__ns:=/{world}"]
    for key, value in parameters.items():
        command += ["-p", f"{key}:={json.dumps(value)}"]
    return command


@contextlib.contextmanager
def running_process(command: list[str]) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, stdout=sys.stderr) as process:
        try:
            yield process
        finally:
            process.terminate()
