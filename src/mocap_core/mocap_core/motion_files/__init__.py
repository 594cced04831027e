"""Motion files in and out: BVH from any exporter, MVNX, Unity JSON, CSV and NPZ."""

from mocap_core.motion_files.corpus import Segment
from mocap_core.motion_files.files import (
    Recording,
    check_writable,
    performer_name,
    read_motions,
    read_recording,
    write_motions,
)
from mocap_core.motion_files.folders import read_all
from mocap_core.motion_files.options import BvhOptions

__all__ = [
    "BvhOptions",
    "Recording",
    "Segment",
    "check_writable",
    "performer_name",
    "read_all",
    "read_motions",
    "read_recording",
    "write_motions",
]
