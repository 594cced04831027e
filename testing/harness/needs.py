"""Things that a test needs from the machine."""

import contextlib
import itertools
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


# Of the 250 port numbers that come with a ROS domain, DDS takes no TCP port, nor the last UDP ones.
_OFFSETS = {
    socket.SOCK_STREAM: itertools.cycle(range(1, 250)),
    socket.SOCK_DGRAM: itertools.cycle(range(215, 250)),
}


def free_port(kind=socket.SOCK_STREAM):
    """One of this process's own ROS domain, which no other worker or client will take meanwhile."""
    first = 7400 + 250 * int(os.environ["ROS_DOMAIN_ID"])
    for offset in itertools.islice(_OFFSETS[kind], 250):
        with socket.socket(type=kind) as probe, contextlib.suppress(OSError):
            if kind == socket.SOCK_STREAM:  # As servers do, since closed connections linger
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(("127.0.0.1", first + offset))
            return first + offset
    pytest.fail("every port of this ROS domain is in use")
