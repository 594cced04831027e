"""Label files: a table with a row for each event in a recording."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from mocap_core.errors import BrokenFile, MocapError, naming
from mocap_core.tables import Table
from mocap_core.text_files import read_text

VERSION = 1

_COLUMN = r"""(?=(?:.*[,;\t|])?[ "]*{}[ "]*(?:[,;\t|]|$))"""
_HEADER = re.compile(f"(?im)^{_COLUMN.format('clip')}{_COLUMN.format('event')}.*")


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
    text = read_text(path)
    with naming(path):
        if not (header := _HEADER.search(text)):
            raise BrokenFile("there is no header with the columns clip, event and time")
        table = Table(text, header)
        rows = [(table.line, dict(zip(table.names, cells, strict=False))) for cells in table]
    return [_label(cells, f"{path}, line {line}") for line, cells in rows]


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
