"""The props on disk, so that a restart in mid-show takes nothing out of anyone's hand."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from mocap_core import text_files
from mocap_core.arrays import unit
from mocap_core.errors import MocapError
from mocap_stage.props.hold import Place
from mocap_stage.props.settings import LARGEST_M, SMALLEST_M
from mocap_stage.props.table import Table

VERSION = 1


def snapshot(table: Table) -> dict[str, Any]:
    pieces = [
        {
            "group": piece.group,
            "holder": piece.hold.person if piece.hold else "",
            "places": {
                prop.name: [*position.tolist(), *rotation.tolist(), size]
                for prop, (position, rotation, size) in piece.places.items()
            },
        }
        for piece in dict.fromkeys(table.pieces.values())
    ]
    return {"version": VERSION, "declared": _declared(table), "pieces": pieces}


def save(path: Path, content: dict[str, Any]) -> None:
    with text_files.replacing(path) as file:
        file.write(json.dumps(content, ensure_ascii=False).encode() + b"\n")


def restore(path: Path, table: Table) -> None:
    """Changes nothing if there is no file, or if it was saved for other props."""
    if not path.exists():
        return
    try:
        content = json.loads(text_files.read_text(path))
        if content["version"] > VERSION:
            raise MocapError(f"{path} is version {content['version']}; this mocap reads {VERSION}")
        if content["declared"] != _declared(table):
            return
        pieces = [
            (
                {table.props[name]: _place(numbers) for name, numbers in piece["places"].items()},
                str(piece["group"]),
                str(piece["holder"]),
            )
            for piece in content["pieces"]
        ]
        if sorted(prop.name for places, *_ in pieces for prop in places) != sorted(table.props):
            raise ValueError("each prop must be there once")
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise MocapError(f"{path} is damaged") from None
    for piece in pieces:
        table.restore(*piece)


def _declared(table: Table) -> list[str]:
    return [prop.to_json() for prop in table.props.values()]


def _place(numbers: list[float]) -> Place:
    values = np.array(numbers, float).reshape(8)
    if not (np.isfinite(values).all() and values[3:7].any()):
        raise ValueError("not a place")
    return Place(values[:3], unit(values[3:7]), min(max(float(values[7]), SMALLEST_M), LARGEST_M))
