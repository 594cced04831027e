"""Runs `mocap` commands with little memory to spare, each in a fork of one process."""

import contextlib
import json
import os
import resource
import subprocess
import sys
import traceback

import psutil

SPARE_BYTES = 256 * 2**20
CPU_S = 60
"""Ends a command that would never end by itself."""


@contextlib.contextmanager
def capped(**variables):
    """A function from arguments to the exit status and what was printed on stderr."""
    environment = {
        **os.environ,
        **variables,
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command, pipe = [sys.executable, "-c", f"import {__name__} as it; it.serve()"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as server:

        def run(*arguments):
            print(json.dumps(list(map(str, arguments))), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        yield run


def serve():
    import mocap_bringup.commands.check
    import mocap_bringup.commands.convert  # noqa: F401
    from mocap_bringup.cli import main

    for line in sys.stdin:
        reading, writing = os.pipe()
        if not (child := os.fork()):
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.dup2(writing, 2)
            most = psutil.Process().memory_info().vms + SPARE_BYTES
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))
            try:
                os._exit(main(json.loads(line)))
            except BaseException:
                traceback.print_exc()
                os._exit(1)
        os.close(writing)
        with os.fdopen(reading) as errors:
            said = errors.read()
        print(json.dumps([os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), said]), flush=True)
