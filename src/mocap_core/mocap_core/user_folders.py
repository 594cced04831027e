"""Where things are kept for the user between runs."""

import os
from pathlib import Path


def state_folder() -> Path:
    """For what cannot be made again, such as a calibration."""
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "mocap"
