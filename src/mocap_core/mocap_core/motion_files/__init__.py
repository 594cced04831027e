"""Motion files in and out: BVH from any exporter, MVNX, Unity JSON, CSV, NPZ, takes and glTF."""

from mocap_core.motion_files.corpus import Segment
from mocap_core.motion_files.files import (
    Recording,
    performer_name,
    read_motions,
    read_recording,
)
from mocap_core.motion_files.folders import read_all
from mocap_core.motion_files.options import BvhOptions
from mocap_core.motion_files.writing import check_writable, write_chunks, write_motions

__all__ = [
    "BvhOptions",
    "Recording",
    "Segment",
    "check_writable",
    "performer_name",
    "read_all",
    "read_motions",
    "read_recording",
    "write_chunks",
    "write_motions",
]
