"""Runs a show file: ros2 launch mocap_bringup show.launch.py show:=my_show.yaml"""

from launch.actions import DeclareLaunchArgument

from launch import LaunchDescription
from mocap_bringup.launching import show_actions
from mocap_bringup.show import load_show


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("show", description="Path of the show file"),
            *show_actions(lambda arguments: load_show(arguments["show"])),
        ]
    )
