"""Where things are kept for the user between runs."""

import os
from pathlib import Path


def state_folder() -> Path:
    """For what cannot be made again, such as a calibration."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "mocap"


def cache_folder() -> Path:
    """For what can be fetched or made again. A relative XDG_CACHE_HOME is ignored, as XDG asks."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "mocap"
