"""What a command tells its user on stderr: warnings, and how far a long job has come."""

import sys
import time

TERMINAL_EVERY_S, LOG_EVERY_S = 0.2, 5.0
PATIENCE_S = 1.0
"""A job that is over by then says nothing."""


def warn(message: str) -> None:
    print(f"mocap: warning: {message}", file=sys.stderr)


class Progress:
    """On stderr: one line that changes in a terminal, and a line now and then in a log."""

    def __init__(self, silent: bool = False) -> None:
        self._terminal, self._shown = sys.stderr.isatty(), False
        self._due_s = float("inf") if silent else time.monotonic() + PATIENCE_S

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._terminal and self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def show(self, doing: str, share: float) -> None:
        if time.monotonic() < self._due_s:
            return
        line, self._shown = f"{doing} {min(share, 1):4.0%}", True
        self._due_s = time.monotonic() + (TERMINAL_EVERY_S if self._terminal else LOG_EVERY_S)
        start, end = ("\r\x1b[K", "") if self._terminal else ("", "\n")
        print(start + line, end=end, file=sys.stderr, flush=True)
