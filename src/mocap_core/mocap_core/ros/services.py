"""Serving requests whose response is `success` and `message`."""

from collections.abc import Callable
from typing import Any

from mocap_core.errors import MocapError


def answer(act: Callable[[Any], str], request: Any, response: Any) -> Any:
    """A service's callback, once given `act`: it says what it did, or raises why it could not."""
    try:
        response.success, response.message = True, act(request)
    except MocapError as error:
        response.success, response.message = False, str(error)
    return response
