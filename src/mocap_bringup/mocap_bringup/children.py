"""Starting a program so that it ends with us, and nothing but us ends it."""

import asyncio
import contextlib
import ctypes
import os
import signal
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, Protocol

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class Child(Protocol):
    """The part of asyncio's `Process` that a forked child has too."""

    @property
    def pid(self) -> int: ...
    @property
    def returncode(self) -> int | None: ...
    @property
    def stdout(self) -> asyncio.StreamReader | None: ...
    async def wait(self) -> int: ...


Start = Callable[[Sequence[str]], Awaitable[Child]]
"""Starts a command, whose stderr goes to its stdout."""


async def execute(environment: Mapping[str, str], command: Sequence[str]) -> Child:
    return await asyncio.create_subprocess_exec(
        *command,
        env=environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
        **tied_to_us(),
    )


def tied_to_us() -> dict[str, Any]:
    """Options for `Popen`."""
    # Out of Ctrl-C's reach: it makes a Python that is still importing print a traceback.
    return {"start_new_session": True, "preexec_fn": ending_with(os.getpid())}


def ending_with(parent: int) -> Callable[[], None]:
    """What a new child calls so that Linux ends it with its parent, even one that is killed."""
    prctl = ctypes.CDLL(None).prctl

    def arrange() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
        if os.getppid() != parent:
            os._exit(0)

    return arrange


def adopt_orphans(wanted: bool) -> bool:
    """Has Linux make our children's orphans ours. Returns whether it agreed."""
    return not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(wanted))


def signal_group(leader: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, number)
