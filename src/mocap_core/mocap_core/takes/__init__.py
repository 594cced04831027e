"""Takes: rosbag2 folders, read and written without ROS."""

from mocap_core.takes.bodies import motion_chunks, opening_of, take_motions, write_take
from mocap_core.takes.reader import Take, is_take
from mocap_core.takes.writer import TakeWriter

__all__ = [
    "Take",
    "TakeWriter",
    "is_take",
    "motion_chunks",
    "opening_of",
    "take_motions",
    "write_take",
]
