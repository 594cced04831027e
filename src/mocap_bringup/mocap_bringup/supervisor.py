"""Keeps programs running, and leaves none behind."""

import asyncio
import signal
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from mocap_bringup.children import Start, signal_group
from mocap_core.errors import BAD_INPUT, MocapError

GRACE_S = 1.2
"""From SIGTERM to SIGKILL, which leaves a busy machine time to end the show within 2 s."""
FIRST_DELAY_S = 0.25
LONGEST_DELAY_S = 10.0
SETTLED_S = 30.0
"""A program that has run this long has started properly."""

_CAUSE = "error: "  # How `run_node` begins its last line


@dataclass(frozen=True)
class Program:
    label: str
    command: Sequence[str]


async def keep_running(program: Program, start: Start, log: Callable[[str, str], None]) -> None:
    """Runs `program` until cancelled, passing its label and each line that it prints to `log`.

    Raises `MocapError` if it refuses its settings at the first start. After that the show must go
    on, so it is started again however it ends.
    """
    first, delay = True, FIRST_DELAY_S
    while True:
        started = time.monotonic()
        status, cause = await _run_once(program, start, log)
        if time.monotonic() - started > SETTLED_S:
            delay = FIRST_DELAY_S
        elif first and status == BAD_INPUT:
            raise MocapError(f"{program.label}: {cause or _ending(status)}")
        log(program.label, f"{cause or _ending(status)}; restarting in {delay:g} s")
        await asyncio.sleep(delay)
        first, delay = False, min(2 * delay, LONGEST_DELAY_S)


async def _run_once(
    program: Program, start: Start, log: Callable[[str, str], None]
) -> tuple[int, str]:
    """Returns the exit status, and the cause if the program gave one."""
    try:
        process = await start(program.command)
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
            signal_group(process.pid, signal.SIGTERM)
            kill = asyncio.get_running_loop().call_later(
                GRACE_S, signal_group, process.pid, signal.SIGKILL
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


def _ending(status: int) -> str:
    if status < 0:
        return f"ended by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"
