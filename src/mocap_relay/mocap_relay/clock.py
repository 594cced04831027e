"""The gateway's clock."""

import functools
import time


def now() -> float:
    """Seconds since 1970. Unlike `time.time`, it does not jump when the system clock is set."""
    return _start() + time.perf_counter()


@functools.cache
def _start() -> float:
    """Not found at import, which for a forked relay may have been days and a suspend ago."""
    # Not `monotonic`, which on Windows moves in steps of 16 ms. On Linux they are one clock.
    return time.time() - time.perf_counter()
