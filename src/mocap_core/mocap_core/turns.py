"""Two threads that must not run at once, and must not starve each other."""

import threading


class Turn:
    """A lock that goes to the thread that was waiting. A busy thread takes a plain one back."""

    def __init__(self) -> None:
        self._queue, self._held = threading.Lock(), threading.Lock()

    def __enter__(self) -> None:
        with self._queue:
            self._held.acquire()

    def __exit__(self, *_: object) -> None:
        self._held.release()
