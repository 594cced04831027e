"""Things that a test needs from the machine."""

import os
import shutil
import socket

import pytest


def missing(what):
    """Skips the test, or fails it where everything should be installed."""
    if os.environ.get("MOCAP_REQUIRE_ALL"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def program(*names):
    """The path of the first of these programs that is installed."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = (shutil.which(name, path=path) for name in names)
    return next(filter(None, found), None) or missing(f"{names[0]} on PATH")


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
