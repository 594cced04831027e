"""What is installed, and how the machine is set."""

import importlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from mocap_bringup.doctor import Finding, Level
from mocap_core.errors import MocapError
from mocap_drivers.catalog import SIMULATED, simulator
from mocap_relay.gateway.server import PAGE

SHARED_MEMORY_MB = 48
"""A show of a dozen nodes takes about 30 MB. A container has 64 by default."""
UDP_BUFFER_BYTES = 1 << 20
_UDP_LIMIT = Path("/proc/sys/net/core/rmem_max")


def examine() -> Iterator[Finding]:
    yield Finding(Level.OK, "Python", sys.version.split()[0])
    yield (ros := _ros())
    if (PAGE / "index.html").exists():
        yield Finding(Level.OK, "web page", "built")
    else:
        # A PC that only sends has no use for it.
        level = Level.NOTE if ros.level is Level.NOTE else Level.PROBLEM
        yield Finding(level, "web page", "not built: install npm, and build mocap_relay")
    for driver in SIMULATED:
        try:
            simulator(driver)
        except MocapError as error:
            yield Finding(Level.NOTE, driver, str(error))
    if sys.platform == "linux":
        yield from _linux_limits()


def has_ros() -> bool:
    return _ros().level is Level.OK


def _ros() -> Finding:
    if importlib.util.find_spec("rclpy") is None:
        return Finding(Level.NOTE, "ROS", "absent: send, sim, watch and edge work; a show cannot")
    try:
        importlib.import_module("mocap_msgs.msg").Skeletons.__class__.__import_type_support__()
        middleware = importlib.import_module("rclpy.utilities").get_rmw_implementation_identifier()
    except Exception as error:  # A broken build fails in many ways, and each is worth telling
        return Finding(Level.PROBLEM, "ROS", f"{error}; build and source the workspace again")
    return Finding(Level.OK, "ROS", f"{middleware}, domain {os.environ.get('ROS_DOMAIN_ID') or 0}")


def _linux_limits() -> Iterator[Finding]:
    if (
        Path("/dev/shm").is_dir()
        and (free := shutil.disk_usage("/dev/shm").free >> 20) < SHARED_MEMORY_MB
    ):
        advice = "with no show running, delete the fastrtps_* files that killed nodes left there"
        yield Finding(Level.PROBLEM, "/dev/shm", f"only {free} MB free: {advice}")
    if _UDP_LIMIT.exists() and (limit := int(_UDP_LIMIT.read_text())) < UDP_BUFFER_BYTES:
        advice = "for many suits at 240 Hz, run: sudo sysctl net.core.rmem_max=4194304"
        yield Finding(Level.NOTE, "UDP buffers", f"limited to {limit >> 10} kB; {advice}")
