"""Motions as a table: a row for each performer and frame."""

import heapq
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import IO

import numpy as np

from mocap_core import quat, rig
from mocap_core.arrays import Bools, Floats, length, unit
from mocap_core.errors import BrokenFile, quoted
from mocap_core.motion import Motion
from mocap_core.motion_files import numbers
from mocap_core.motion_files.reels import Reel
from mocap_core.motion_files.rigid import at_ease
from mocap_core.motion_files.space import body_scale
from mocap_core.poses import Poses
from mocap_core.tables import HEAD_CHARACTERS, Table

_FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")
_POSE_COLUMNS = tuple(f"{joint}_{field}" for joint in rig.JOINTS for field in _FIELDS)
COLUMNS = ("time", "performer", *_POSE_COLUMNS)
_CONFIDENCE_COLUMNS = tuple(f"{joint}_confidence" for joint in rig.JOINTS)

_HEADER = re.compile(r"^.*\bhips[_ -]x\b.*$", re.IGNORECASE | re.MULTILINE)
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
"""A spreadsheet would run such a name, unless an apostrophe comes first."""


def write_csv(file: IO[bytes], reels: Sequence[Reel]) -> None:
    """If any joint is lost, confidence columns follow, to tell placeholders from poses."""
    any_lost = any(reel.any_lost for reel in reels)
    file.write(f"{','.join(COLUMNS + _CONFIDENCE_COLUMNS * any_lost)}\n".encode())
    rows = (_rows(reel, any_lost) for reel in reels)
    for _, row in heapq.merge(*rows, key=lambda timed: timed[0]):
        file.write(row.encode(errors="replace"))


def _rows(reel: Reel, with_confidences: bool) -> Iterator[tuple[float, str]]:
    name = "'" + reel.performer if _FORMULA.match(reel.performer) else reel.performer
    if re.search(r'[",;\n\r\t]', name):
        name = '"' + name.replace('"', '""') + '"'
    for piece in reel.pieces():
        poses = piece.poses
        table = np.concatenate([poses.positions, poses.rotations], axis=-1).reshape(len(poses), -1)
        if with_confidences:
            table = np.hstack([table, poses.confidences])
        cells = ",%.6f" * table.shape[1]
        for time, values in zip(piece.times, table, strict=True):
            yield time, f"{time:.6f},{name}{cells % tuple(values.tolist())}\n"


def is_csv(text: str) -> bool:
    return _HEADER.search(text[:HEAD_CHARACTERS]) is not None


def read_csv(text: str, performer: str) -> list[Motion]:
    """`performer` names the rows that name nobody."""
    header = _HEADER.search(text)
    assert header, "is_csv comes first"
    table = Table(text, header)
    line, names = table.line, table.names
    for column in COLUMNS:
        if names.count(column) > 1:
            raise BrokenFile(f"there are two columns named {column}", line)
        if column not in names and column != "performer":
            raise BrokenFile(f"there is no column {column}", line)
    wanted = [names.index(column) for column in _POSE_COLUMNS]
    rated = {j: names.index(name) for j, name in enumerate(_CONFIDENCE_COLUMNS) if name in names}
    known = (*COLUMNS, *_CONFIDENCE_COLUMNS)
    needed = max(names.index(column) for column in known if column in names) + 1
    frames: dict[str, dict[float, Floats]] = {}
    for cells in table:
        line = table.line
        if len(cells) < needed:
            raise table.wrong_width(cells)
        name = cells[names.index("performer")] if "performer" in names else ""
        name = name[1:] if name.startswith("'") and _FORMULA.match(name) else name or performer
        name = unicodedata.normalize("NFC", name)
        time = numbers.number(cells[names.index("time")], "time", line)
        values = _joints([cells[index] for index in wanted], line)
        for joint, index in rated.items():
            if cells[index]:
                values[joint, -1] *= np.clip(numbers.number(cells[index], names[index], line), 0, 1)
        earlier = frames.setdefault(name, {}).setdefault(time, values)
        if not np.array_equal(earlier, values):
            raise BrokenFile(f"{quoted(name)} already has a pose at time {time:g}", line)
    if not frames:
        raise BrokenFile("there are no rows below the header", line)
    start = min(min(times) for times in frames.values())
    return [_motion(name, by_time, start) for name, by_time in frames.items()]


def _joints(cells: list[str], line: int) -> Floats:
    """(22, 8) position, rotation and confidence. A joint whose cells are empty is all zeros."""
    lost = np.zeros(rig.COUNT, bool)
    if not all(cells):
        lost[:] = (np.array(cells).reshape(rig.COUNT, -1) == "").all(axis=1)
        cells = ["0" if lost[i // len(_FIELDS)] else cell for i, cell in enumerate(cells)]
    values = numbers.row(cells, _POSE_COLUMNS, line).reshape(rig.COUNT, -1)
    if (wrong := ~lost & (np.abs(length(values[:, 3:])[:, 0] - 1) > 0.05)).any():
        joint = rig.JOINTS[wrong.argmax()]
        raise BrokenFile(f"the rotation of {joint} is not a unit quaternion", line)
    return np.column_stack([values, np.where(lost, rig.LOST, rig.MEASURED)])


def _motion(performer: str, by_time: dict[float, Floats], start: float) -> Motion:
    times = sorted(by_time)
    values = np.array([by_time.pop(time) for time in times])
    known: Bools = length(values[..., 3:7])[..., 0] > 0
    poses = Poses(values[..., :3].copy(), unit(values[..., 3:7]), values[..., 7].copy())
    poses.rotations[~known] = quat.IDENTITY
    fullest = int(known.sum(axis=1).argmax())
    scale = body_scale(poses[fullest : fullest + 1]) or 1
    for joint, parent in enumerate(rig.PARENTS[1:], start=1):
        lost, above = ~known[:, joint], poses.rotations[:, parent]
        offset = rig.REST_OFFSETS[joint] * scale
        if (seen := known[:, joint] & known[:, parent]).any():
            offset = poses[int(seen.argmax())].offsets()[joint]
        poses.rotations[lost, joint] = at_ease(rig.JOINTS[joint], above[lost])
        poses.positions[lost, joint] = poses.positions[lost, parent] + quat.rotate(
            above[lost], offset
        )
    return Motion(performer, np.array(times) - start, poses)
