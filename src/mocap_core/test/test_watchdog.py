import os
import sys

import pytest

from mocap_core.errors import MocapError
from mocap_core.watchdog import VARIABLE, watchdog

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")

# PyDLL's calls keep the interpreter's lock, as rclpy's publish does.
PROGRAM = """
import ctypes, time
from mocap_core.watchdog import watchdog

def frozen_publisher():
    ctypes.PyDLL(None).sleep(100)

with watchdog():
    time.sleep(4)
    print("still well", flush=True)
    frozen_publisher()
"""


def test_a_process_may_wait_but_not_freeze(processes):
    node = processes.start(sys.executable, "-c", PROGRAM, env=os.environ | {VARIABLE: "3"})
    assert node.wait(60) == 1
    assert "still well" in node.output
    assert "in frozen_publisher" in node.output


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv(VARIABLE, "soon")
    with pytest.raises(MocapError, match="MOCAP_WATCHDOG: expected a number"), watchdog():
        pass
