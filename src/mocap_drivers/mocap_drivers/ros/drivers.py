"""The entry point of each driver's node."""

from collections.abc import Callable

from mocap_core.ros.node import run_node
from mocap_drivers.catalog import DRIVERS
from mocap_drivers.ros.source import SourceNode


def __getattr__(driver: str) -> Callable[[], None]:
    if driver not in DRIVERS:
        raise AttributeError(driver)
    return lambda: run_node(lambda: SourceNode(driver), SourceNode.work)
