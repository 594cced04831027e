"""Checking the fields of an operator's request."""

import contextlib
from collections.abc import Mapping
from typing import Any

from mocap_core.errors import MocapError, unknown

Fields = dict[str, Any]

PATIENCE_S = 10.0
MAX_WAIT_S = 600.0
MAX_TEXT = 1024
MAX_NUMBER = 1e9


def complete(defaults: Mapping[str, Any], given: object, path: str = "") -> Fields:
    """`defaults`, with what is `given` in their place, which must be of the same types."""
    if not isinstance(given, dict):
        raise MocapError(f"{path.rstrip('.') or 'the request'} must be an object")
    for key in given.keys() - defaults.keys():
        if not defaults:
            raise MocapError("this service takes no fields")
        raise MocapError(unknown("field", path + key[:64], (path + name for name in defaults)))
    return {
        key: default if given.get(key) is None else _like(default, given[key], path + key)
        for key, default in defaults.items()
    }


def patience(service: str, request: object) -> float:
    """Seconds to wait for an answer. A request may itself ask a node to wait."""
    asked = 0.0
    if isinstance(request, dict) and not service.startswith("relay/"):
        for key in request.keys() & {"delay", "seconds"}:
            with contextlib.suppress(MocapError):
                asked += max(_like(0.0, request[key], key), 0)
    return PATIENCE_S + min(asked, MAX_WAIT_S)


def failure(message: object) -> Fields:
    return {"success": False, "message": str(message)}


def _like(default: Any, value: Any, name: str) -> Any:
    if isinstance(default, dict):
        return complete(default, value, f"{name}.")
    if isinstance(default, bool):
        if isinstance(value, bool) or value in ("true", "false"):
            return value in (True, "true")
        raise MocapError(f"{name} must be true or false")
    if isinstance(default, float):
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and abs(float(value)) <= MAX_NUMBER:
                return float(value)
        raise MocapError(f"{name} must be a number, no larger than {MAX_NUMBER:g}")
    if not isinstance(value, str) or len(value) > MAX_TEXT:
        raise MocapError(f"{name} must be text of at most {MAX_TEXT} characters")
    # DDS strings end at a NUL, and half a surrogate pair cannot be encoded at all.
    if any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value):
        raise MocapError(f"{name} holds a character that ROS cannot carry")
    return value
