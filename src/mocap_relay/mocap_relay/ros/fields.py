"""ROS messages as JSON's objects, and back."""

import math
from collections.abc import Mapping
from typing import Any

from builtin_interfaces.msg import Time

from mocap_core.frames import NANOSECONDS
from mocap_core.ros.messages import from_time


def to_fields(value: Any) -> Any:
    """Without any header. A time becomes seconds, and a number that JSON lacks becomes None."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if isinstance(value, Time):
        return from_time(value) / NANOSECONDS
    if hasattr(value, "get_fields_and_field_types"):
        keys = (key for key in value.get_fields_and_field_types() if key != "header")
        return {key: to_fields(getattr(value, key)) for key in keys}
    return [to_fields(item) for item in value]


def fill(message: Any, fields: Mapping[str, Any]) -> Any:
    for key, value in fields.items():
        setattr(message, key, fill(getattr(message, key), value) if type(value) is dict else value)
    return message
