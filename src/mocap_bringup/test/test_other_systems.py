"""The commands of an install without ROS, as far as Linux can stand in for other systems."""

import sys

import pytest

from mocap_bringup import cli

LIKE_WINDOWS = """
import builtins, importlib, os, select, signal, socket, sys

import aiohttp.web, numba, psutil, serial  # Which have ways of their own there

ABSENT = {"fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "uvloop"}
real_import = builtins.__import__

def without_posix(name, globals=None, *rest, **named):
    if name in ABSENT and (globals or {}).get("__name__", "").startswith("mocap_"):
        raise ModuleNotFoundError(name=name)
    return real_import(name, globals, *rest, **named)

builtins.__import__ = without_posix
sys.modules["rclpy"] = sys.modules["mocap_msgs"] = None
del os.killpg, os.openpty, os.getuid, os.geteuid, select.poll, socket.AF_UNIX
del signal.SIGHUP, signal.SIGKILL, signal.SIGCONT, signal.SIGSTOP

from mocap_drivers.catalog import DRIVERS

for command in sys.argv[1:]:
    importlib.import_module(f"mocap_bringup.commands.{command}")
for driver in DRIVERS:
    importlib.import_module(f"mocap_drivers.{driver}.device")
"""
COMMANDS = "send edge watch call token sim convert eval.body eval.sports play check data doctor"


def test_commands_import_nothing_that_windows_lacks(processes):
    importing = processes.start(sys.executable, "-c", LIKE_WINDOWS, *COMMANDS.split())
    assert importing.wait(110) == 0


@pytest.mark.parametrize(
    ("module", "advice"),
    [("nats.errors", "pip install nats-py"), ("rclpy", "needs ROS 2"), ("yaml", "module yaml")],
)
def test_a_missing_library_is_one_line(module, advice, monkeypatch, capsys):
    def run(_arguments):
        raise ModuleNotFoundError(name=module)

    monkeypatch.setattr("mocap_bringup.commands.shell.run", run)
    assert cli.main(["shell"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line
