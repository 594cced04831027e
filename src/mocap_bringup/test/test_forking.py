"""A forked program is held to what one that Python starts by itself does."""

import asyncio
import json
import os
import signal
import sys
from functools import partial

import psutil
import pytest

from harness.processes import wait_for
from harness.shows import is_running
from mocap_bringup.children import execute
from mocap_bringup.forking import forking

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

REPORT = """
import json, os, signal, sys
print(json.dumps({
    "preloaded": "colorsys" in sys.modules,
    "arguments": sys.argv,
    "name": __name__,
    "word": os.environ["WORD"],
    "stdin": sys.stdin.read(),
    "parent": os.getppid(),
    "own session": os.getsid(0) == os.getpid(),
    "descriptors": len(os.listdir("/proc/self/fd")),
    "on SIGTERM": signal.getsignal(signal.SIGTERM),
    "finds the working folder": os.getcwd() in sys.path,
}), file=sys.stderr)
sys.exit(7)
"""
ENVIRONMENT = {**os.environ, "WORD": "Zoë", "PYTHONUNBUFFERED": "1"}


@pytest.fixture
def report(tmp_path, monkeypatch):
    script = tmp_path / "a report.py"
    script.write_text(REPORT)
    monkeypatch.chdir("/")

    async def run(start):
        child = await start([sys.executable, str(script), "-p", "name:=🏀 1"])
        said = json.loads(await child.stdout.read())
        assert await child.wait() == 7
        return said

    return run


def template():
    children = psutil.Process().children()
    return next(each for each in children if "mocap_bringup.template" in each.cmdline())


async def test_a_copy_differs_only_in_having_the_imports(report):
    ordinary = await report(partial(execute, ENVIRONMENT))
    assert not ordinary["preloaded"]
    with forking(["colorsys"], ENVIRONMENT) as start:
        copies = await asyncio.gather(*(report(start) for _ in range(5)))
        source = template()
    assert copies == [ordinary | {"preloaded": True}] * 5
    assert not source.is_running()


@pytest.mark.parametrize("ending", ["pass", "exit()", "exit('why')", "1 / 0"])
async def test_a_copy_ends_as_python_does(tmp_path, ending):
    script = tmp_path / "ending.py"
    script.write_text(
        "import atexit, threading; atexit.register(print, 'at exit');"
        f"threading.Timer(0.2, print, ['a thread']).start(); {ending}"
    )

    async def end_of(start):
        child = await start([sys.executable, str(script)])
        return (await child.stdout.read()).splitlines()[-3:], await child.wait()

    with forking([], ENVIRONMENT) as start:
        assert await end_of(start) == await end_of(partial(execute, ENVIRONMENT))


async def test_a_module_runs_and_ps_names_it():
    with forking([], ENVIRONMENT) as start:
        child = await start([sys.executable, "-m", "timeit", "import time; time.sleep(60)"])
        assert " ".join(psutil.Process(child.pid).cmdline()).startswith("timeit import time")
        os.kill(child.pid, signal.SIGKILL)
        assert await child.wait() == -signal.SIGKILL


async def test_a_cancelled_start_leaves_no_copy():
    before = set(psutil.Process().children())
    with forking([], ENVIRONMENT) as start:
        command = [sys.executable, "-m", "timeit", "import time; time.sleep(60)"]
        starting = asyncio.ensure_future(start(command))
        for _ in range(2):  # Enough to ask, and not to hear the answer
            await asyncio.sleep(0)
        wait_for(lambda: any("timeit" in each.name() for each in psutil.Process().children()))
        starting.cancel()
        with pytest.raises(asyncio.CancelledError):
            await starting
    assert set(psutil.Process().children()) <= before


async def test_programs_start_though_the_template_cannot(report):
    with forking(["colorsys", "no_such_module"], ENVIRONMENT) as start:
        assert not (await report(start))["preloaded"]


async def test_a_killed_template_takes_nothing_with_it(report):
    with forking(["colorsys"], ENVIRONMENT) as start:
        child = await start([sys.executable, "-m", "timeit", "import time; time.sleep(60)"])
        source = template()
        source.kill()
        wait_for(lambda: not is_running(source))
        assert not (await report(start))["preloaded"]
        os.kill(child.pid, signal.SIGUSR1)
        assert await child.wait() == -signal.SIGUSR1
