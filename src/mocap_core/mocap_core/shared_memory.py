"""Clearing up after killed DDS participants, as `fastdds shm clean` does by hand."""

import contextlib
import sys
import time
from pathlib import Path

YOUNG_S = 5.0
"""An owner makes its lock file first, and locks it next."""
_LOCKS = f"fastrtps_{'[0-9a-f]' * 16}_el"


def remove_abandoned_segments(folder: Path = Path("/dev/shm")) -> None:
    """Each holds 2 MB of memory. Surviving peers remove most, but a killed show has none."""
    if sys.platform != "linux":
        return
    import fcntl

    for lock in folder.glob(_LOCKS):
        with contextlib.suppress(OSError), lock.open("rb") as file:
            if lock.stat().st_mtime < time.time() - YOUNG_S:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Fails while its owner lives
                lock.with_name(lock.name.removesuffix("_el")).unlink(missing_ok=True)
                lock.unlink()
