"""A show as `launch` actions, for the launch files."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python import PackageNotFoundError, get_package_share_path
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch_ros.actions import Node

from mocap_bringup.domain import claim_domain
from mocap_bringup.graph import RESTARTED_ENVIRONMENT, NodeSpec, label, nodes_of, with_rviz_nodes
from mocap_bringup.preflight import check_files, check_ports
from mocap_bringup.show import Show
from mocap_bringup.supervisor import FIRST_DELAY_S
from mocap_core.errors import BAD_INPUT, MocapError

_BOOLEANS = ["true", "false", "True", "False"]


def show_actions(make_show: Callable[[dict[str, str]], Show]) -> list[Any]:
    """Starts the show that `make_show` builds from the launch arguments."""

    def start(context: Any) -> list[Any]:
        arguments = context.launch_configurations
        show = make_show(arguments)
        if rviz := arguments["rviz"].lower() == "true":
            show = with_rviz_nodes(show)
        check_files(show)
        check_ports(show)
        domain = claim_domain(show)
        state = tempfile.mkdtemp(prefix="mocap-")
        atexit.register(shutil.rmtree, state, ignore_errors=True)
        nodes = [
            _action(node, label(node, show), domain.environment, arguments["use_sim_time"])
            for node in nodes_of(show, Path(state))
        ]
        if rviz:
            world = next(iter(show.worlds))
            nodes.append(_rviz(world, domain.environment, arguments["use_sim_time"]))
        notices = filter(None, [domain.notice, f"The show will be at {show.gateway.url}"])
        return [*nodes, *(LogInfo(msg=notice) for notice in notices)]

    use_sim_time = DeclareLaunchArgument(
        "use_sim_time",
        default_value="false",
        choices=_BOOLEANS,
        description="Follow /clock instead of the system's time",
    )
    rviz = DeclareLaunchArgument(
        "rviz", default_value="false", choices=_BOOLEANS, description="Show the first world in rviz"
    )
    return [use_sim_time, rviz, OpaqueFunction(function=start)]


def _rviz(world: str, environment: dict[str, str], use_sim_time: str) -> Any:
    """Closing its window leaves the show running."""
    try:
        get_package_share_path("rviz2")
    except PackageNotFoundError:
        raise MocapError("rviz:=true needs ROS's package rviz2, which is not installed") from None
    return Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", str(get_package_share_path("mocap_viz") / "mocap.rviz")],
        remappings=[(f"/mocap/{t}", f"/{world}/{t}") for t in ("markers", "arena_markers")],
        ros_arguments=["-p", f"use_sim_time:={use_sim_time}"],
        additional_env=environment,
    )


def _action(node: NodeSpec, title: str, environment: dict[str, str], use_sim_time: str) -> Any:
    first = True
    defaults = {key: os.environ.get(key, value) for key, value in RESTARTED_ENVIRONMENT.items()}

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
        additional_env=defaults | environment,
        output="screen",
        respawn=True,
        respawn_delay=FIRST_DELAY_S,
        on_exit=on_exit,
    )
