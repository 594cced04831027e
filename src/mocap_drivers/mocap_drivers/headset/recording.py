"""Recorded headsets: CSV with `t`, then `head_`, `left_` and `right_` of `x y z qx qy qz qw`."""

import re
from pathlib import Path

import numpy as np

from mocap_core import limits, rig, text_files
from mocap_core.arrays import Floats, length, unit
from mocap_core.errors import BrokenFile, MocapError, naming
from mocap_core.motion import Motion
from mocap_core.motion_files import numbers, performer_name
from mocap_core.poses import Poses
from mocap_core.tables import HEAD_CHARACTERS, Table
from mocap_drivers.headset.offsets import FARTHEST, RAW_TO_GRIP, Transform, joint_offsets
from mocap_drivers.headset.settings import HeadsetSettings

LONGEST_PAUSE_S = 3600

_DEVICES = dict(zip(("head", "left", "right"), rig.THREE_POINTS, strict=True))
_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_HEADER = re.compile(r"^(?!.*hips[_ -]x).*\bhead[_ -]qw\b.*$", re.IGNORECASE | re.MULTILINE)


def is_recording(path: Path) -> bool:
    try:
        text = text_files.read_text(path, limits.RECORDING_BYTES)
        return _HEADER.search(text[:HEAD_CHARACTERS]) is not None
    except MocapError:
        return False


def read_recording(path: Path, settings: HeadsetSettings) -> Motion:
    """Head and hands at the file's own times. A device whose cells are empty is lost."""
    text = text_files.read_text(path, limits.RECORDING_BYTES)
    with naming(path):
        times, values = _read_table(text)
    poses, offsets = Poses.lost(len(times)), joint_offsets(settings)
    for column, joint in enumerate(_DEVICES.values()):
        seen = values[:, column, 3:].any(axis=-1)
        pose = Transform.from_xr(values[seen, column, :3], unit(values[seen, column, 3:]))
        if joint != "head" and settings.controller_pose == "raw":
            pose @= RAW_TO_GRIP
        poses.position(joint)[seen], poses.rotation(joint)[seen] = pose @ offsets[joint]
        poses.confidence(joint)[seen] = rig.MEASURED
    return Motion(settings.performer or performer_name(path), times - times[0], poses)


def _read_table(text: str) -> tuple[Floats, Floats]:
    """Rising times, and (rows, devices, 7) values, which are zeros where nothing was tracked."""
    found = _HEADER.search(text)
    if not found:
        raise BrokenFile("not a headset recording: expected columns t, head_x ... head_qw", 1)
    table = Table(text, found)
    first, names = table.line, _column_names(table.names, table.line)
    rows: dict[float, list[Floats]] = {}
    lines = {}
    for cells in table:
        line, row = table.line, dict(zip(names, cells, strict=False))
        time = numbers.number(row.get("t", ""), "t", line)
        # A coarse clock gives two samples one time. The later is the fresher.
        rows[time], lines[time] = [_device(row, device, line) for device in _DEVICES], line
    if not rows:
        raise BrokenFile("no samples follow the header", first)
    times = np.array(sorted(rows))
    steps = np.diff(times)
    if len(steps) and (np.median(steps) >= 1 or steps.max() > LONGEST_PAUSE_S):
        raise BrokenFile(
            f"t must be in seconds, but it leaps by {steps.max():g}",
            lines[times[steps.argmax() + 1]],
        )
    return times, np.array([rows[time] for time in times])


def _column_names(names: list[str], line: int) -> list[str]:
    names = ["t" if name == "time" else name for name in names]
    groups = [["t"], *([f"{device}_{field}" for field in _FIELDS] for device in _DEVICES)]
    for number, group in enumerate(groups):
        is_controller = number > 1
        if is_controller and not set(group) & set(names):
            continue
        for column in group:
            if (count := names.count(column)) != 1:
                raise BrokenFile(f"expected one column named {column}, not {count}", line)
    return names


def _device(row: dict[str, str], device: str, line: int) -> Floats:
    columns = [f"{device}_{field}" for field in _FIELDS]
    cells = [row.get(column, "") for column in columns]
    if all(cell.lower() in ("", "nan", "na", "n/a", "null") for cell in cells):
        return np.zeros(len(_FIELDS))
    values = numbers.row(cells, columns, line)
    if values.any() and abs(length(values[3:])[0] - 1) > 0.05:
        raise BrokenFile(f"{device}_qx to {device}_qw are not a unit quaternion", line)
    if np.abs(values[:3]).max() > FARTHEST:
        raise BrokenFile(f"{device} is over {FARTHEST} m away: positions must be in metres", line)
    return values
