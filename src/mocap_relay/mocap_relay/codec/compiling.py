"""Typed wrappers around numba's decorators."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike

F = TypeVar("F", bound=Callable[..., Any])

INT = numba.int64
FLOAT = numba.float64


def array(dtype: DTypeLike, dimensions: int = 1, *, readonly: bool = False) -> Any:
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C", readonly=readonly)


def kernel(*arguments: Any) -> Callable[[F], F]:
    """Compiles at import, for these types only, so that a live show never waits for numba."""
    return cast(Callable[[F], F], numba.njit([arguments], cache=True, error_model="numpy"))


def helper(function: F) -> F:
    """A function that only kernels call."""
    return cast(F, numba.njit(function, error_model="numpy", forceinline=True))
