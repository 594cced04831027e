"""Starting, configuring and stopping a node."""

import contextlib
import gc
import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from mocap_core import settings
from mocap_core.errors import BAD_INPUT, MocapError
from mocap_core.ros.spinning import spinning
from mocap_core.ros_domain import take_early_seat
from mocap_core.shared_memory import remove_abandoned_segments
from mocap_core.watchdog import watchdog

S = TypeVar("S")
N = TypeVar("N", bound=Node)


def declare_settings(node: Node, schema: type[S]) -> S:
    """Declares each field of `schema` as a described, read-only parameter, and checks them."""
    given = {}
    for key, field in settings.fields(schema).items():
        about, default = field.metadata, settings.default_of(field)
        limits = [f"{word} {about[word]}" for word in ("low", "high") if math.isfinite(about[word])]
        descriptor = ParameterDescriptor(
            description=about["description"],
            additional_constraints=", ".join(about["choices"] or limits),
            read_only=True,
            dynamic_typing=True,  # So that `yaw:=90` need not be `yaw:=90.0`
        )
        fallback = None if default is settings.REQUIRED else settings.as_parameter(default)
        value = node.declare_parameter(key, fallback, descriptor).value
        if value != fallback:
            given[key] = value
    return settings.load(schema, given)


def run_node(
    create: Callable[[], N], work: Callable[[N, threading.Event], None] | None = None
) -> None:
    """A node's `main`: spins it until SIGINT or SIGTERM, then destroys it.

    `work`, if given, runs on the main thread meanwhile and must return once its event is set.
    """
    with ros_process() as stop:
        node = create()
        gc.freeze()  # A full collection of all that was imported would hold up a frame.
        with watchdog(), spinning(node, stop):
            if work:
                work(node, stop)
            else:
                # A signal that lands on one of DDS's threads does not wake this one.
                while not stop.wait(0.1):
                    pass


def init() -> None:
    """`rclpy.init` with no signal handlers, and with our DDS profile unless the user has one."""
    if not os.environ.keys() & {"FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"}:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(_dds_profile())
    remove_abandoned_segments()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)


def _dds_profile() -> Path:
    is_local = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    if not is_local or os.environ.get("ROS_STATIC_PEERS"):
        return Path(__file__).with_name("fastdds_network.xml")
    is_crowded = not take_early_seat(os.environ.get("ROS_DOMAIN_ID") or "0")
    return Path(__file__).with_name("fastdds_crowded.xml" if is_crowded else "fastdds.xml")


@contextlib.contextmanager
def ros_process() -> Iterator[threading.Event]:
    """Starts ROS, and gives an event that SIGINT and SIGTERM set.

    A `MocapError` exits with status 2, which tells `mocap run` that a restart would not help.
    """
    stop = threading.Event()
    # rclpy's own handlers shut the context down under a callback that may be publishing.
    for number in (signal.SIGINT, signal.SIGTERM):
        # From another thread, since this one may be interrupted while it holds the event's lock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    init()
    try:
        yield stop
    except MocapError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        rclpy.shutdown()
        # Python restores the default handlers as it exits, when a second signal would kill it.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
