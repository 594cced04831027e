"""A process that imports what nodes need once, and forks a copy of itself for each of them.

`python -m mocap_bringup.template MODULE...` reads requests from the socket that is its stdin. Each
is a JSON list of Python's arguments, and comes with the pipe for the copy's output. The copy
writes its process id there first. `mocap_bringup.forking` is the other end.
"""

import atexit
import contextlib
import gc
import importlib
import json
import os
import runpy
import socket
import sys
import time
from pathlib import Path

from setproctitle import setproctitle

from mocap_bringup.children import ending_with

MAX_REQUEST_BYTES = 1 << 20


def main() -> None:
    if Path(sys.path[0]) == Path.cwd():  # From -m, and it may hold a user's own `yaml.py`
        del sys.path[0]
    status = 1
    atexit.register(lambda: _leave(status))  # First, so that it runs last
    gc.disable()
    for module in sys.argv[1:]:
        importlib.import_module(module)
    gc.freeze()  # A collection would write to each object, and so copy the pages that all share.
    gc.enable()
    try:
        if arguments := _serve(os.getppid()):
            _run_as_python_would(arguments)
        status = 0
    except SystemExit as asked:
        status = asked.code if isinstance(asked.code, int) else int(asked.code is not None)
        raise


def _serve(parent: int) -> list[str]:
    """Returns in each copy, with its arguments, and with none once the parent has gone."""
    with socket.socket(fileno=os.dup(0)) as requests:
        while True:
            request, pipes, _, _ = socket.recv_fds(requests, MAX_REQUEST_BYTES, 1)
            if not request:
                return []
            if _fork_for(parent):
                arguments: list[str] = json.loads(request)
                _settle(arguments, pipes[0])
                return arguments
            os.close(pipes[0])


def _fork_for(parent: int) -> bool:
    """True in the copy. It is orphaned at once, so that `parent` adopts it."""
    if go_between := os.fork():
        os.waitpid(go_between, 0)
        return False
    go_between = os.getpid()
    if os.fork():
        os._exit(0)
    while os.getppid() == go_between:
        time.sleep(0.001)
    os.setsid()
    ending_with(parent)()
    return True


def _settle(arguments: list[str], output: int) -> None:
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    for stream in (1, 2):
        os.dup2(output, stream)
    os.close(output)
    # For `ps` and `pkill -f`, to which every copy would look the same.
    setproctitle(" ".join([Path(arguments[0]).name, *arguments[1:]]).removeprefix("-m "))
    os.write(1, b"%d\n" % os.getpid())


def _run_as_python_would(arguments: list[str]) -> None:
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        runpy.run_path(arguments[0], run_name="__main__")


def _leave(status: int) -> None:
    """Without taking apart all that was imported, which would double the time to end a show."""
    with contextlib.suppress(OSError, ValueError):
        sys.stdout.flush()
        sys.stderr.flush()
    os._exit(status)


if __name__ == "__main__":
    main()
