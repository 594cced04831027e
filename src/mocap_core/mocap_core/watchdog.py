"""Ending a process that has frozen, so that whoever started it can start it again.

Fast DDS's shared memory can block a publisher for ever after a subscriber is killed, and rclpy
publishes holding the interpreter's lock. No Python runs again, not even a signal's handler.
"""

import contextlib
import faulthandler
import os
import threading
from collections.abc import Iterator

from mocap_core import settings
from mocap_core.errors import MocapError

VARIABLE = "MOCAP_WATCHDOG"
"""Seconds. Unset or 0, there is no watchdog."""


@contextlib.contextmanager
def watchdog() -> Iterator[None]:
    """If no Python has run for that long, prints each thread's stack and exits with status 1."""
    try:
        seconds = settings.scalar(os.environ.get(VARIABLE) or "0", float, {"low": 0, "high": 1e6})
    except ValueError as error:
        raise MocapError(f"{VARIABLE}: {error}") from None
    if not seconds:
        yield
        return
    done = threading.Event()

    def put_off() -> None:
        while not done.is_set():
            faulthandler.dump_traceback_later(seconds, exit=True)  # Its thread needs no lock
            done.wait(seconds / 10)
        faulthandler.cancel_dump_traceback_later()

    thread = threading.Thread(target=put_off, name="watchdog")
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
