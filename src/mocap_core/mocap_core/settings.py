"""A node's settings, declared once as a dataclass for both its ROS parameters and the show file.

Fields may be bool, int, float, str, `Path`, `Path | None`, a tuple of one of these, or
`dict[str, str]`. Pydantic would do, but Jazzy's Ubuntu ships only its incompatible version 1.
"""

import dataclasses
import math
import os
import re
import reprlib
import types
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from mocap_core.errors import MocapError, quoted, unknown

S = TypeVar("S")

REQUIRED: Any = dataclasses.MISSING
NO_COMMAS = "write numbers with a decimal point, and no commas"
_LONGEST_NAME = 255
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class SettingError(MocapError):
    """A bad setting. `key` lets the reader of a file say on which line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def setting(
    default: Any,
    description: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: Sequence[str] = (),
) -> Any:
    """A field of a `@dataclass(frozen=True, kw_only=True)`. Give the unit in `description`."""
    metadata = {"description": description, "low": low, "high": high, "choices": tuple(choices)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def fields(schema: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(schema)}


def default_of(field: dataclasses.Field[Any]) -> Any:
    """The field's default, or `REQUIRED`."""
    return (
        field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
    )


def load(schema: type[S], values: Mapping[str, Any], folder: Path = Path()) -> S:
    """Checks `values` and builds the settings. Relative paths start from `folder`.

    Numbers and booleans may come as text, so a file's reader need not guess types: YAML would
    take the name `06_14` for an octal number.
    """
    known, hints = fields(schema), typing.get_type_hints(schema)
    checked = {}
    for key, value in values.items():
        if key not in known:
            raise SettingError(key, unknown("key", key, known))
        try:
            checked[key] = _convert(value, hints[key], known[key].metadata, folder)
        except ValueError as error:
            raise SettingError(key, f"{key}: {error}") from None
    for key, field in known.items():
        if key not in checked and default_of(field) is REQUIRED:
            raise SettingError(key, f"{key} is missing: {field.metadata['description']}")
    return schema(**checked)


def as_parameters(settings: Any) -> dict[str, Any]:
    """The values that differ from their defaults, as ROS parameters that `load` reads back."""
    return {
        key: as_parameter(getattr(settings, key))
        for key, field in fields(settings).items()
        if getattr(settings, key) != default_of(field)
    }


def as_parameter(value: Any) -> Any:
    if isinstance(value, dict):
        return [f"{key}={item}" for key, item in value.items()]
    if isinstance(value, tuple):
        return [as_parameter(item) for item in value]
    if value is None:
        return ""
    return str(value) if isinstance(value, Path) else value


def _convert(value: Any, kind: Any, limits: Mapping[str, Any], folder: Path) -> Any:
    container, items = typing.get_origin(kind), typing.get_args(kind)
    if container in (types.UnionType, typing.Union):
        return None if value in (None, "") else _convert(value, items[0], limits, folder)
    if container is dict:
        return _mapping(value)
    if container is tuple:
        listed = value if isinstance(value, Sequence) and not isinstance(value, str) else [value]
        if items[-1] is not Ellipsis and len(listed) != len(items):
            raise ValueError(f"expected a list of {len(items)} values, not {reprlib.repr(value)}")
        return tuple(_convert(item, items[0], limits, folder) for item in listed)
    if not isinstance(value, str | int | float | Path):
        raise ValueError(f"expected one value, not {reprlib.repr(value)}")
    if kind is Path:
        return _path(str(value), folder)
    return scalar(str(value), kind, limits)


def _path(text: str, folder: Path) -> Path:
    if "\0" in text or any(len(name) > _LONGEST_NAME for name in re.split(r"[/\\]", text)):
        raise ValueError(f"expected a path, not {quoted(text)}")
    # As written on Windows. Once it is absolute, it has been through here.
    text = text if Path(text).is_absolute() else text.replace("\\", "/")
    return (folder / os.path.expanduser(text)).absolute()  # noqa: PTH111 Path's raises for ~nobody


def _mapping(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping) and all(isinstance(item, str) for item in value.values()):
        return dict(value)
    if isinstance(value, list) and all(isinstance(pair, str) and "=" in pair for pair in value):
        return dict(pair.split("=", 1) for pair in value)
    raise ValueError(f"expected pairs of names, such as {{a: b}}, not {reprlib.repr(value)}")


def scalar(text: str, kind: type, limits: Mapping[str, Any]) -> Any:
    """One value from its text. A `ValueError` says what is wrong with it."""
    if kind is bool:
        if text.lower() not in _BOOLEANS:
            raise ValueError(f"expected true or false, not {text!r}")
        return _BOOLEANS[text.lower()]
    if kind is str:
        if limits["choices"] and text.lower() not in limits["choices"]:
            raise ValueError(unknown("value", text, limits["choices"]))
        return text.lower() if limits["choices"] else text
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    if not abs(number) < math.inf:
        hint = f"; {NO_COMMAS}" if re.fullmatch(r"-?[\d.]+(,[\d.]+)+", text) else ""
        what = "a whole number" if kind is int else "a number"
        raise ValueError(f"expected {what}, not {quoted(text)}{hint}")
    if number < limits["low"]:
        raise ValueError(f"must be at least {limits['low']}, not {text}")
    if number > limits["high"]:
        raise ValueError(f"must be at most {limits['high']}, not {text}")
    return number
