"""Keeping to a frame rate."""

import time
from collections.abc import Iterator


def on_time(frames: int, rate: float) -> Iterator[float]:
    """Yields each frame's capture time when it comes. A late caller catches up, and loses none."""
    start = time.time()
    for frame in range(frames):
        due = start + frame / rate
        time.sleep(max(due - time.time(), 0))
        yield due
