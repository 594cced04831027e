"""How long-running commands are told to stop. It imports little, to be ready at once."""

import contextlib
import os
import signal
from collections.abc import Callable


def stop_signals() -> list[signal.Signals]:
    """Ctrl-C, SIGTERM and, except under `nohup`, the terminal closing."""
    hang_up = getattr(signal, "SIGHUP", None)
    heeded = [hang_up] if hang_up and signal.getsignal(hang_up) != signal.SIG_IGN else []
    return [signal.SIGINT, signal.SIGTERM, *heeded]


def exit_on_signal() -> None:
    """For the time before the first node starts, when there is nothing to clean up.

    A `KeyboardInterrupt` would not do: NumPy's import turns one into an `ImportError`.
    """
    for number in stop_signals():
        signal.signal(number, lambda *_: os._exit(0))


def until_signalled(run: Callable[[], object]) -> None:
    """Calls `run`, which Ctrl-C and SIGTERM end quietly."""
    # A script's `&` starts us with SIGINT ignored, and asyncio only unwinds cleanly for SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with contextlib.suppress(KeyboardInterrupt):
        run()
