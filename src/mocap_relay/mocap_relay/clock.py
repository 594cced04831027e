"""The gateway's clock."""

import time

_START = time.time() - time.monotonic()


def now() -> float:
    """Seconds since 1970. Unlike `time.time`, it does not jump when the system clock is set."""
    return _START + time.monotonic()
