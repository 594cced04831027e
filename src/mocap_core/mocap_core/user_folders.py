"""Where things are kept for the user between runs."""

import os
from pathlib import Path


def state_folder() -> Path:
    """For what cannot be made again, such as a calibration."""
    return _folder("XDG_STATE_HOME", ".local/state")


def cache_folder() -> Path:
    """For what can be fetched or made again."""
    return _folder("XDG_CACHE_HOME", ".cache")


def _folder(variable: str, usual: str) -> Path:
    """A relative path is ignored, as XDG asks: it would move with the working directory."""
    chosen = Path(os.environ.get(variable, ""))
    return (chosen if chosen.is_absolute() else Path.home() / usual) / "mocap"
