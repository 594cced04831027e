import asyncio
import os
import sys
import time
from functools import partial

import psutil
import pytest

from harness.processes import wait_for
from harness.shows import is_running
from mocap_bringup.children import execute
from mocap_bringup.supervisor import Program, keep_running
from mocap_core.errors import MocapError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


START = partial(execute, os.environ)


def supervise(script):
    lines = asyncio.Queue()
    program = Program("part", ["sh", "-c", script])
    running = keep_running(program, START, lambda *line: lines.put_nowait(line))
    return asyncio.ensure_future(running), lines


async def end(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task


async def test_a_crashing_program_is_restarted_ever_more_slowly():
    started = time.monotonic()
    task, lines = supervise("echo oops >&2; exit 1")
    logged = [await lines.get() for _ in range(6)]
    assert time.monotonic() - started >= 0.75
    await end(task)
    assert logged[::2] == [("part", "oops")] * 3
    assert [line for _, line in logged[1::2]] == [
        f"exited with status 1; restarting in {delay} s" for delay in (0.25, 0.5, 1)
    ]


async def test_a_refusal_at_the_first_start_is_final():
    task, lines = supervise("echo 'error: port 9 is busy' >&2; exit 2")
    with pytest.raises(MocapError, match=r"^part: port 9 is busy$"):
        await task
    assert lines.empty()


async def test_a_refusal_at_a_restart_is_tried_again(tmp_path):
    task, lines = supervise(
        f"cd {tmp_path}; test -e ran && echo 'error: busy' && exit 2; touch ran; kill -9 $$"
    )
    assert "signal 9" in (await lines.get())[1]
    assert (await lines.get())[1] == "busy; restarting in 0.5 s"
    await end(task)


async def test_a_missing_program_is_named():
    with pytest.raises(MocapError, match="cannot start /no/such/program"):
        await keep_running(Program("part", ["/no/such/program"]), START, print)


async def test_a_program_may_finish_its_work_when_stopped():
    task, lines = supervise("trap 'echo saved; exit' TERM; echo ready; sleep 20 & wait")
    await lines.get()
    await end(task)
    assert lines.get_nowait() == ("part", "saved")


async def test_a_deaf_program_is_killed():
    task, lines = supervise("trap '' TERM; echo $$; exec sleep 200")
    _, pid = await lines.get()
    await end(task)
    assert not psutil.pid_exists(int(pid))


async def test_odd_output_does_not_stop_the_log():
    task, lines = supervise(r"head -c 200000 /dev/zero; printf '\n\377\nlast\n'; exec sleep 20")
    logged = []
    while "last" not in logged:
        logged.append((await lines.get())[1])
    await end(task)
    assert logged[-2] == "\N{REPLACEMENT CHARACTER}"


def test_a_killed_supervisor_leaves_no_orphan(processes):
    script = (
        "import asyncio, os; from mocap_bringup.supervisor import *;"
        "from mocap_bringup.children import execute;"
        "program = Program('part', ['sh', '-c', 'echo ready; exec sleep 60']);"
        "asyncio.run(keep_running(program, lambda words: execute(os.environ, words), print))"
    )
    supervisor = processes.start(sys.executable, "-uc", script)
    supervisor.wait_for_output("part ready")
    (child,) = psutil.Process(supervisor.pid).children()
    supervisor.kill()
    wait_for(lambda: not is_running(child), "the child to end", timeout=10)
