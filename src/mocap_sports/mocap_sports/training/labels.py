"""Label files: a table with a row for each event in a recording."""

import csv
import io
import math
from pathlib import Path
from typing import NamedTuple

from mocap_core.errors import MocapError
from mocap_core.text_files import read_text

VERSION = 1
_DELIMITERS = "\t;,"


class Label(NamedTuple):
    clip: str
    event: str
    time: float | None
    """Seconds from the recording's start. None for a label of the whole clip."""
    total: int | None
    """Of an event that counts something, such as `dribble_count`."""
    performer: str
    where: str
    """The file and line, for a message."""


def read_labels(path: Path) -> list[Label]:
    """The columns are `clip`, `event`, and `time` or else `frame` and `fps`. `performer`, `count`
    and `version` may be there too, and any others are ignored."""
    lines = read_text(path).split("\n")
    start, delimiter = _header(lines, path)
    rows = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=delimiter)
    try:
        names = [name.strip().lower() for name in next(rows)]
        labels = []
        for row in rows:
            cells = {name: cell.strip() for name, cell in zip(names, row, strict=False)}
            if not any(cells.values()) or row[0].lstrip().startswith("#"):
                continue
            where = f"{path}, line {start + rows.line_num}"
            if any(cell.strip() for cell in row[len(names) :]):
                raise MocapError(f"{where}: there are more cells than columns")
            labels.append(_label(cells, where))
    except csv.Error as error:
        raise MocapError(f"{path}, line {start + rows.line_num}: {error}") from None
    return labels


def _header(lines: list[str], path: Path) -> tuple[int, str]:
    for number, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            if {"clip", "event"} <= {name.strip(' "').lower() for name in line.split(delimiter)}:
                return number, delimiter
    raise MocapError(f"{path} has no header with the columns clip, event and time")


def _label(cells: dict[str, str], where: str) -> Label:
    def number(name: str) -> float | None:
        if not cells.get(name):
            return None
        try:
            value = float(cells[name].replace(",", "."))
        except ValueError:
            value = math.nan
        if not 0 <= value < math.inf:
            raise MocapError(f"{where}: {name} must be a number from 0 up, not {cells[name]!r}")
        return value

    if number("version") not in (None, VERSION):
        raise MocapError(f"{where} has version {cells['version']}; this reads {VERSION}")
    if not cells.get("clip") or not cells.get("event"):
        raise MocapError(f"{where}: a label needs a clip and an event")
    time, frame, count = number("time"), number("frame"), number("count")
    if time is None and frame is not None:
        if not (fps := number("fps")):
            raise MocapError(f"{where}: a frame needs the recording's fps")
        time = frame / fps
    event, performer = cells["event"].lower(), cells.get("performer", "")
    return Label(
        cells["clip"], event, time, None if count is None else int(count), performer, where
    )
