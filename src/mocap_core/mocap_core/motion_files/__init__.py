"""Motion files in and out: BVH from any exporter, MVNX, CSV and NPZ."""

from mocap_core.motion_files.files import (
    Recording,
    performer_name,
    read_motions,
    read_recording,
)
from mocap_core.motion_files.options import BvhOptions

__all__ = [
    "BvhOptions",
    "Recording",
    "performer_name",
    "read_motions",
    "read_recording",
]
