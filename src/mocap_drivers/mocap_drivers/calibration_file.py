"""Keeping a calibration for the next start."""

import dataclasses
import json
import math
from pathlib import Path
from urllib.parse import quote

from mocap_core.errors import MocapError
from mocap_core.text_files import read_text, replacing
from mocap_core.user_folders import state_folder
from mocap_drivers.calibration import Calibration

VERSION = 1


def default_path(world: str, driver: str, source: str) -> Path:
    name = quote(source, safe="")[:200]
    return state_folder() / "calibrations" / world.strip("/") / f"{driver}.{name}.json"


def load(path: Path) -> Calibration:
    """No file means no calibration."""
    if not path.exists():
        return Calibration()
    try:
        saved = json.loads(read_text(path))
        if saved["version"] > VERSION:
            raise MocapError(
                f"{path}: this calibration is version {saved['version']}, "
                f"and this mocap reads version {VERSION}"
            )
        x, y, z = map(float, saved["shift"])
        scale, turn, head_height = (float(saved[key]) for key in ("scale", "turn", "head_height"))
        if not (math.isfinite(x + y + z + scale + turn + head_height) and scale > 0):
            raise ValueError
        return Calibration(scale, turn, (x, y, z), head_height, saved["device"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise MocapError(
            f"{path}{line}: not a calibration; delete it, and calibrate again"
        ) from None


def save(path: Path, calibration: Calibration) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MocapError(f"cannot write {path}: {error.strerror}") from None
    with replacing(path) as file:
        file.write(json.dumps({"version": VERSION, **dataclasses.asdict(calibration)}).encode())
