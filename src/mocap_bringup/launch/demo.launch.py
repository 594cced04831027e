"""Runs the built-in show: ros2 launch mocap_bringup demo.launch.py"""

import os
from pathlib import Path

from launch.actions import DeclareLaunchArgument
from launch.logging import get_logger

from launch import LaunchDescription
from mocap_bringup.clip_cache import CREDIT
from mocap_bringup.demo import demo_show, downloaded_favourites
from mocap_bringup.launching import show_actions
from mocap_bringup.show import Show


def _show(arguments: dict[str, str]) -> Show:
    clips = [Path(clip).expanduser() for clip in arguments["clips"].split(os.pathsep) if clip]
    extras = [] if clips else downloaded_favourites()
    if extras:
        get_logger().info(CREDIT)
    return demo_show(arguments["port"], clips, extras)


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("port", default_value="3000", description="Port of the page"),
            DeclareLaunchArgument(
                "clips",
                default_value="",
                description="Recordings to play instead of the scripted performers, as a.bvh:b.bvh",
            ),
            *show_actions(_show),
        ]
    )
