"""Keeps programs running, and leaves none behind."""

import asyncio
import contextlib
import ctypes
import os
import signal
import time
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass

from mocap_core.errors import BAD_INPUT, MocapError

GRACE_S = 1.2
"""From SIGTERM to SIGKILL, which leaves a busy machine time to end the show within 2 s."""
FIRST_DELAY_S = 0.25
LONGEST_DELAY_S = 10.0
SETTLED_S = 30.0
"""A program that has run this long has started properly."""

_CAUSE = "error: "  # How `run_node` begins its last line
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    label: str
    command: Sequence[str]


async def keep_running(
    program: Program, environment: Mapping[str, str], log: Callable[[str, str], None]
) -> None:
    """Runs `program` until cancelled, passing its label and each line that it prints to `log`.

    Raises `MocapError` if it refuses its settings at the first start. After that the show must go
    on, so it is started again however it ends.
    """
    first, delay = True, FIRST_DELAY_S
    while True:
        started = time.monotonic()
        status, cause = await _run_once(program, environment, log)
        if time.monotonic() - started > SETTLED_S:
            delay = FIRST_DELAY_S
        elif first and status == BAD_INPUT:
            raise MocapError(f"{program.label}: {cause or _ending(status)}")
        log(program.label, f"{cause or _ending(status)}; restarting in {delay:g} s")
        await asyncio.sleep(delay)
        first, delay = False, min(2 * delay, LONGEST_DELAY_S)


async def _run_once(
    program: Program, environment: Mapping[str, str], log: Callable[[str, str], None]
) -> tuple[int, str]:
    """Returns the exit status, and the cause if the program gave one."""
    try:
        process = await asyncio.create_subprocess_exec(
            *program.command,
            env=environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            # Out of Ctrl-C's reach: it makes a Python that is still importing print a traceback.
            start_new_session=True,
            preexec_fn=ending_with(os.getpid()),
        )
    except OSError as error:
        return BAD_INPUT, f"cannot start {program.command[0]}: {error.strerror}"
    cause = ""

    async def follow() -> int:
        nonlocal cause
        assert process.stdout
        async for line in _lines(process.stdout):
            if line.startswith(_CAUSE):
                cause = line.removeprefix(_CAUSE)
            else:
                log(program.label, line)
        return await process.wait()

    try:
        status = await follow()
    finally:
        if process.returncode is None:
            _signal_group(process.pid, signal.SIGTERM)
            kill = asyncio.get_running_loop().call_later(
                GRACE_S, _signal_group, process.pid, signal.SIGKILL
            )
            await follow()
            kill.cancel()
    return status, cause


async def _lines(stream: asyncio.StreamReader) -> AsyncIterator[str]:
    while not stream.at_eof():
        try:
            line = await stream.readline()
        except ValueError:
            line = b"(a line that was too long to show)"
        if line.strip():
            yield line.decode(errors="replace").rstrip()


def ending_with(parent: int) -> Callable[[], None]:
    """What a new child calls so that Linux ends it with its parent, even one that is killed."""
    prctl = ctypes.CDLL(None).prctl

    def arrange() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGTERM))
        if os.getppid() != parent:
            os._exit(0)

    return arrange


def _signal_group(leader: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, number)


def _ending(status: int) -> str:
    if status < 0:
        return f"ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
