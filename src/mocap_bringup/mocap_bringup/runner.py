"""Runs a show's nodes without `launch`."""

import asyncio
import importlib.util
import os
import signal
import sys
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from mocap_bringup.domain import claim_domain
from mocap_bringup.forking import forking
from mocap_bringup.graph import RESTARTED_ENVIRONMENT, NodeSpec, label, nodes_of
from mocap_bringup.preflight import check_ports
from mocap_bringup.show import Show
from mocap_bringup.stopping import stop_signals
from mocap_bringup.supervisor import Program, keep_running
from mocap_core.errors import MocapError
from mocap_relay.settings import GatewaySettings

GATEWAY_PATIENCE_S = 120.0

_IN_EVERY_SHOW = (
    "mocap_relay.ros.node",
    "mocap_stage.node",
    "mocap_stage.takes.ros.recorder",
    "mocap_stage.takes.ros.replayer",
    "mocap_body.node",
)
_DEFAULT_ENVIRONMENT = {
    **RESTARTED_ENVIRONMENT,
    "PYTHONIOENCODING": "utf-8",
    "RCUTILS_CONSOLE_OUTPUT_FORMAT": "{severity} {message}",
}


def require_ros() -> None:
    if sys.platform != "linux" or importlib.util.find_spec("rclpy") is None:
        raise MocapError(
            "a show needs ROS 2 on Linux, and there is none here. Install Jazzy and source it, use "
            "the image in docker/, or install mocap on x86-64 Linux with Python 3.10 to 3.13, "
            "where it brings ROS along (see docs/setup.md)"
        )


def run_show(
    show: Show,
    seconds: float | None = None,
    when_up: Callable[[str], None] | None = None,
    commentary: Program | None = None,
) -> None:
    """Returns after a signal, or `seconds` after the page is up.

    `when_up` is given the page's address. `commentary` runs beside the nodes, and prints to stdout.
    """
    check_ports(show)
    domain = claim_domain(show)
    if domain.notice:
        _log("mocap", domain.notice)
    environment = {**_DEFAULT_ENVIRONMENT, **os.environ, **domain.environment}

    async def perform() -> None:
        await _wait_until_listening(show.gateway)
        print(f"The show is at {show.gateway.url}  (Ctrl-C ends it)", flush=True)
        if when_up:
            when_up(show.gateway.url)
        await (asyncio.Event().wait() if seconds is None else asyncio.sleep(seconds))

    async def main() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        for number in stop_signals():
            loop.add_signal_handler(number, stop.set)
        with (
            tempfile.TemporaryDirectory(prefix="mocap-") as state,
            forking(_IN_EVERY_SHOW, environment) as start,
        ):
            nodes = nodes_of(show, Path(state))
            programs = [Program(label(node, show), _command(node)) for node in nodes]
            running = [keep_running(program, start, _log) for program in programs]
            if commentary:
                running.append(keep_running(commentary, start, _say))
            try:
                await _race([stop.wait(), perform(), *running])
            finally:
                # Closing the loop would let a second Ctrl-C interrupt Python's own exit.
                for number in stop_signals():
                    loop.remove_signal_handler(number)
                    signal.signal(number, signal.SIG_IGN)

    asyncio.run(main())


async def _race(jobs: Sequence[Awaitable[object]]) -> None:
    """Waits for one job to end, then cancels the others and waits for them."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


def _command(node: NodeSpec) -> list[str]:
    from ament_index_python import get_package_prefix  # Only where there is ROS

    try:
        prefix = get_package_prefix(node.package)
    except (LookupError, OSError):
        raise MocapError(
            f"ROS cannot find {node.package}: use ./mocap, or source the workspace's setup.bash"
        ) from None
    return [
        sys.executable,  # A script's `#!` line cannot hold a path with a space
        str(Path(prefix, "lib", node.package, node.executable)),
        *("--ros-args", "-r", f"__ns:=/{node.world}", "-r", f"__node:={node.name}"),
        *node.parameter_arguments(),
    ]


async def _wait_until_listening(gateway: GatewaySettings) -> None:
    clock = asyncio.get_running_loop().time
    deadline = clock() + GATEWAY_PATIENCE_S
    while clock() < deadline:
        try:
            _, writer = await asyncio.open_connection(gateway.local_host, gateway.port)
        except OSError:
            await asyncio.sleep(0.1)
        else:
            writer.close()
            return
    raise MocapError(f"the gateway did not start within {GATEWAY_PATIENCE_S:g} s")


def _say(_name: str, line: str) -> None:
    print(line, flush=True)


def _log(name: str, line: str) -> None:
    print(f"[{name}] {line.removeprefix('INFO ')}", file=sys.stderr, flush=True)
