"""Typed wrappers around numba's decorators."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys
from numpy.typing import DTypeLike

F = TypeVar("F", bound=Callable[..., Any])

INT = numba.int64
FLOAT = numba.float64


def array(dtype: DTypeLike, dimensions: int = 1, *, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=readonly)


class _QuickCache(FunctionCache):
    """numba's own imports the whole compiler first, SciPy included, which was over a quarter of a
    relay's start. Compiled code needs only the runtime, and a miss imports the rest by itself."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)  # type: ignore[no-untyped-call]

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba looks only at the kernel's own file, so after an upgrade it would keep old helpers.
        beside = sorted(Path(self._py_func.__code__.co_filename).parent.glob("*.py"))
        digest = hashlib.sha256(b"".join(file.read_bytes() for file in beside)).hexdigest()
        return super()._index_key(sig, codegen), digest  # type: ignore[no-untyped-call]


def kernel(*arguments: Any) -> Callable[[F], F]:
    """Compiles at import, for these types only, so that a live show never waits for numba."""

    def compiled(function: F) -> F:
        dispatcher: Any = numba.njit(function, error_model="numpy")
        if not numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
            # With no folder to write to, as in a read-only container, it compiles at each start.
            with contextlib.suppress(RuntimeError):
                dispatcher._cache = _QuickCache(function)  # type: ignore[no-untyped-call]
            dispatcher.compile(arguments)
            dispatcher.disable_compile()
        return cast(F, dispatcher)

    return compiled


def helper(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, numba.njit(function, error_model="numpy", forceinline=True))
