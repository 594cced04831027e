"""An object in a process of its own, so that its CPU time can be told apart."""

import importlib
import multiprocessing
import signal
from multiprocessing.connection import Connection
from typing import Any

import psutil

from mocap_core.errors import MocapError

PATIENCE_S = 120


class Worker:
    """Makes `module:Class` there. The class has a `close` method."""

    def __init__(self, target: str, *arguments: object) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(theirs, target, arguments), daemon=True
        )
        self._process.start()
        theirs.close()
        self.process = psutil.Process(self._process.pid)

    def start(self, method: str, *arguments: object) -> None:
        self._pipe.send((method, arguments))

    def done(self) -> bool:
        return self._pipe.poll()

    def result(self) -> Any:
        try:
            if self._pipe.poll(PATIENCE_S):
                return self._pipe.recv()
        except (EOFError, ConnectionError):
            pass
        raise MocapError("a process of the benchmark died or hung")

    def close(self) -> None:
        self._pipe.close()
        self._process.join(3)
        self._process.kill()


def cpu_seconds(process: psutil.Process) -> float:
    """User and system time of all its threads."""
    times = process.cpu_times()
    return float(times.user + times.system)


def _serve(pipe: Connection, target: str, arguments: tuple[object, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The pipe's closing is the signal to stop.
    module, name = target.split(":")
    served = getattr(importlib.import_module(module), name)(*arguments)
    try:
        while True:
            method, arguments = pipe.recv()
            pipe.send(getattr(served, method)(*arguments))
    except (EOFError, ConnectionError):
        served.close()
