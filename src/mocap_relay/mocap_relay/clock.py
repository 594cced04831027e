"""The gateway's clock."""

import time

# Not `monotonic`, which on Windows moves in steps of 16 ms. On Linux they are one clock.
_START = time.time() - time.perf_counter()


def now() -> float:
    """Seconds since 1970. Unlike `time.time`, it does not jump when the system clock is set."""
    return _START + time.perf_counter()
