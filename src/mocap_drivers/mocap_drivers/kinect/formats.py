"""The two forms of a Kinect recording: CSV without a header, and JSON Lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from mocap_core import tables
from mocap_core.arrays import Floats
from mocap_core.errors import BrokenFile
from mocap_core.motion_files import numbers
from mocap_drivers.kinect import sdk

_COLUMNS = ("time", *(f"{joint.name} {part}" for joint in sdk.Joint for part in (*"xyz", "state")))
_JSON_LINE = re.compile(r'^[^\S\n]*\[?\{.*"(?:joints|t_ms)"\s*:', re.MULTILINE | re.IGNORECASE)
_MILLISECOND_NS = 1_000_000
_LONGEST_ID = 20
"""Digits of the SDK's 64-bit tracking id."""


def format_of(text: str) -> str | None:
    start = text[: tables.HEAD_CHARACTERS]
    if _JSON_LINE.search(start):
        return "Kinect JSON Lines"
    rows = (_cells(line) for line in start.split("\n"))
    return "Kinect CSV" if any(len(cells) == len(_COLUMNS) for cells in rows) else None


def parse(text: str) -> tuple[list[sdk.Frame], list[str]]:
    """Frames in order of time, and warnings. Bodies with one time share a frame."""
    kind = format_of(text)
    if kind is None:
        raise BrokenFile(
            "not a Kinect recording: expected JSON Lines with t_ms and joints, or CSV "
            f"with a time and then x, y, z and state for {sdk.COUNT} joints"
        )
    frames: dict[int, sdk.Frame] = {}
    warnings = []
    read = _json_frame if "JSON" in kind else _csv_frame
    for line, content in _lines(text, json_lines="JSON" in kind):
        try:
            frame = read(content, line)
        except BrokenFile as error:
            # A recorder that is killed stops in the middle of a line.
            if not frames or line <= text.count("\n"):
                raise
            warnings.append(f"left out line {line}, which is cut short: {error}")
            continue
        assert frame.time_ns is not None
        first = frames.setdefault(frame.time_ns, frame._replace(bodies=[]))
        for body in frame.bodies:
            twin = next((each for each in first.bodies if each.id == body.id), None)
            if twin is None:
                first.bodies.append(body)
            elif not np.array_equal(twin.positions, body.positions):
                raise BrokenFile("this body already has another pose at this time", line)
        if len(first.bodies) > sdk.MOST_BODIES:
            raise BrokenFile(f"more than {sdk.MOST_BODIES} bodies at one time", line)
    return [frames[time] for time in sorted(frames)], warnings


def to_json_lines(frame: sdk.Frame) -> str:
    """A line for each body, or one for an empty room."""
    shared: dict[str, Any] = {"t_ms": (frame.time_ns or 0) / _MILLISECOND_NS}
    if frame.floor is not None:
        shared["floor"] = frame.floor.round(6).tolist()
    records = [shared | _record(body) for body in frame.bodies] or [shared]
    return "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def _record(body: sdk.Body) -> dict[str, Any]:
    parts = [part for part in (body.positions, body.orientations) if part is not None]
    record = {
        "tracking_id": body.id,
        "joints": np.hstack(parts).round(6).tolist(),
        "joint_states": body.states.tolist(),
    }
    for side, state, sure in zip(
        ("left", "right"), body.hands or (), body.hands_sure, strict=False
    ):
        record |= {f"hand_{side}_state": state, f"hand_{side}_confidence": int(sure)}
    if body.lean:
        record |= {"lean": body.lean, "lean_tracking_state": body.lean_state}
    return record


def _lines(text: str, json_lines: bool) -> Iterator[tuple[int, str]]:
    """Those that should hold a frame: not blanks, comments, nor a title and header."""
    started, header = False, set()
    for line, content in tables.lines(text):
        bare = content.strip(' \t,;|"[]')
        if not bare or bare.startswith(("#", "//")) or content in header:
            continue
        if json_lines:  # Which may be the items of an array
            started, content = started or bare[0] == "{", content.strip(" \t,[]")
        else:
            started = started or (bare[0].isdigit() and len(_cells(content)) > sdk.COUNT)
        if started:
            yield line, content
        else:
            header.add(content)


def _cells(line: str) -> list[str]:
    delimiter = next((each for each in ";\t|," if line.count(each) > sdk.COUNT), None)
    return [cell.strip(' "') for cell in line.strip(f' "{delimiter or ""}').split(delimiter)]


def _csv_frame(content: str, line: int) -> sdk.Frame:
    cells = _cells(content)
    if len(cells) != len(_COLUMNS):
        raise BrokenFile(f"{len(cells)} cells, but a frame has {len(_COLUMNS)}", line)
    # Ticks since the PC started soon outgrow what `numbers` takes.
    ticks = int(cells[0]) if re.fullmatch(r"[0-9]{1,19}", cells[0]) else None
    ticks = round(numbers.number(cells[0], "time", line)) if ticks is None else ticks
    joints = numbers.row(cells[1:], _COLUMNS[1:], line).reshape(sdk.COUNT, 4)
    body = sdk.Body("1", joints[:, :3], _states(joints[:, 3], line))
    return sdk.Frame(ticks * sdk.TICK_NS, [body])


def _json_frame(content: str, line: int) -> sdk.Frame:
    try:
        record = json.loads(content)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise BrokenFile("expected one JSON object on each line", line)
    record = {key.lower(): value for key, value in record.items()}

    def field(key: str, *shapes: tuple[int, ...], default: Any = None) -> Floats:
        try:
            values = np.array(record.get(key, default), float)
        except (ValueError, TypeError, OverflowError):
            values = np.array(np.nan)
        if values.shape not in (shapes or [()]) or not (np.abs(values) < 1e15).all():
            sizes = " or ".join(" by ".join(map(str, shape)) for shape in shapes)
            raise BrokenFile(f"{key} must be {f'{sizes} numbers' if shapes else 'a number'}", line)
        return values

    time_ns = round(float(field("t_ms")) * _MILLISECOND_NS)
    floor = field("floor", (4,), default=[0] * 4)
    if "joints" not in record and "tracking_id" not in record:
        return sdk.Frame(time_ns, [], floor)
    joints = field("joints", (sdk.COUNT, 7), (sdk.COUNT, 3))
    states = field("joint_states", (sdk.COUNT,), default=[sdk.TRACKED] * sdk.COUNT)
    id = str(record.get("tracking_id", 1))
    if not re.fullmatch(f"[0-9]{{1,{_LONGEST_ID}}}", id):
        raise BrokenFile("tracking_id must be a whole number, best written as a string", line)
    orientations = joints[:, 3:] if joints.shape[1] > 3 else None
    body = sdk.Body(id, joints[:, :3], _states(states, line), orientations)
    if "hand_left_state" in record:
        left, right = (int(field(f"hand_{side}_state")) for side in ("left", "right"))
        sure = [bool(field(f"hand_{side}_confidence", default=1)) for side in ("left", "right")]
        body = body._replace(hands=(left, right), hands_sure=(sure[0], sure[1]))
    if "lean" in record:
        state = int(field("lean_tracking_state", default=sdk.TRACKED))
        body = body._replace(lean=tuple(field("lean", (2,)).tolist()), lean_state=state)
    return sdk.Frame(time_ns, [body], floor)


def _states(values: Floats, line: int) -> Any:
    if not ((values == sdk.NOT_TRACKED) | (values == sdk.INFERRED) | (values == sdk.TRACKED)).all():
        raise BrokenFile("a joint's tracking state must be 0, 1 or 2", line)
    return values.astype(int)
