"""A show as `launch` actions, for the launch files."""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from mocap_bringup.domain import claim_domain
from mocap_bringup.graph import NodeSpec, label, nodes_of
from mocap_bringup.preflight import check_files, check_ports
from mocap_bringup.show import Show
from mocap_core.errors import BAD_INPUT

RESPAWN_DELAY_S = 1.0


def show_actions(make_show: Callable[[dict[str, str]], Show]) -> list[Any]:
    """Starts the show that `make_show` builds from the launch arguments."""

    def start(context: Any) -> list[Any]:
        arguments = context.launch_configurations
        show = make_show(arguments)
        check_files(show)
        check_ports(show)
        domain = claim_domain(show)
        state = tempfile.mkdtemp(prefix="mocap-")
        atexit.register(shutil.rmtree, state, ignore_errors=True)
        nodes = [
            _action(node, label(node, show), domain.environment, arguments["use_sim_time"])
            for node in nodes_of(show, Path(state))
        ]
        notices = filter(None, [domain.notice, f"The show will be at {show.gateway.url}"])
        return [*nodes, *(LogInfo(msg=notice) for notice in notices)]

    use_sim_time = DeclareLaunchArgument(
        "use_sim_time",
        default_value="false",
        choices=["true", "false", "True", "False"],
        description="Follow /clock instead of the system's time",
    )
    return [use_sim_time, OpaqueFunction(function=start)]


def _action(node: NodeSpec, title: str, environment: dict[str, str], use_sim_time: str) -> Any:
    first = True

    def on_exit(event: Any, _context: Any) -> Any:
        nonlocal first
        refused, first = first and event.returncode == BAD_INPUT, False
        return Shutdown(reason=f"{title} refused its settings") if refused else None

    return Node(
        package=node.package,
        executable=node.executable,
        namespace=f"/{node.world}",
        name=node.name,
        exec_name=title.replace("/", "."),
        # Not `parameters=`, which passes through YAML and turns a name such as 1e3 into a number.
        ros_arguments=[*node.parameter_arguments(), "-p", f"use_sim_time:={use_sim_time}"],
        additional_env={"PYTHONUNBUFFERED": "1", **environment},
        output="screen",
        respawn=True,
        respawn_delay=RESPAWN_DELAY_S,
        on_exit=on_exit,
    )
