"""Setting up the process in which a gateway runs."""

import asyncio
import contextlib
import gc
import logging
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run(main: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, on uvloop where there is one, with room for thousands of sockets."""
    logging.basicConfig(level=logging.INFO, format="[%(levelname)s] %(message)s")
    gc.freeze()  # A full collection would walk all of numba's objects, and hold up a frame.
    allow_many_sockets()
    if sys.platform != "win32":
        import uvloop

        return uvloop.run(main)
    return asyncio.run(main)


def allow_many_sockets() -> None:
    """Lifts the usual limit of 1,024 open files, as far as the system lets us."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 65_536 if hard == resource.RLIM_INFINITY else hard
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
