"""What several commands' arguments have in common."""

import argparse
import math
from collections.abc import Callable, Collection
from typing import Any, NoReturn, TypeVar, get_origin, get_type_hints

from mocap_core import settings
from mocap_core.errors import MocapError

N = TypeVar("N", int, float)
S = TypeVar("S")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise MocapError(f"{message} (see {self.prog} --help)")


def number(kind: type[N], low: float, high: float = math.inf) -> Callable[[str], N]:
    """An argument's `type`, for a number from `low` to `high`."""

    def read(text: str) -> N:
        try:
            value: N = settings.scalar(text, kind, {"low": low, "high": high})
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None
        return value

    return read


def add_seconds(parser: argparse.ArgumentParser, about: str = "stop after this long") -> None:
    parser.add_argument("--seconds", type=number(float, 0), metavar="N", help=about)


def add_gateway(parser: argparse.ArgumentParser, whose: str) -> None:
    """How to reach a running show. `whose` is such as "an operator's"."""
    parser.add_argument("url", help=f"the page's address, or {whose} invite link")
    parser.add_argument("--token", default="", help=f"{whose} invitation, if the link has none")
    parser.add_argument("--world", default="", help="by default the link's, or the gateway's first")


def add_device(parser: argparse.ArgumentParser, drivers: Collection[str]) -> None:
    """Leaves all that follows the device in `options`, for a parser that knows its settings."""
    parser.add_argument("device", choices=drivers, metavar="DEVICE", help=", ".join(drivers))
    parser.add_argument(
        "options", nargs=argparse.REMAINDER, metavar="...", help="see DEVICE --help"
    )


def add_settings(
    parser: argparse._ActionsContainer, schema: Any, skip: Collection[str] = ()
) -> None:
    """An option for each field of a settings dataclass. `read_settings` checks them."""
    hints = get_type_hints(schema)
    for key, field in settings.fields(schema).items():
        if key in skip:
            continue
        default, about = settings.default_of(field), field.metadata["description"]
        form: dict[str, Any] = {"metavar": "|".join(field.metadata["choices"]) or key.upper()}
        if isinstance(default, bool):
            form = {"action": argparse.BooleanOptionalAction}
        elif (container := get_origin(hints[key])) in (tuple, dict):
            form = {"nargs": "+", "metavar": "KEY=VALUE" if container is dict else key.upper()}
        elif default not in (settings.REQUIRED, None, "", math.inf):
            about += f" (default {default})"
        parser.add_argument(
            f"--{key.replace('_', '-')}",
            dest=f"setting_{key}",
            help=about.replace("%", "%%"),
            **form,
        )


def read_settings(arguments: argparse.Namespace, schema: type[S], base: S | None = None) -> S:
    """What the options leave out comes from `base`, or else has its default."""
    given = {key: getattr(arguments, f"setting_{key}", None) for key in settings.fields(schema)}
    values = settings.as_parameters(base) if base else {}
    values |= {key: value for key, value in given.items() if value is not None}
    try:
        return settings.load(schema, values)
    except settings.SettingError as error:
        option = f"--{error.key.replace('_', '-')}"
        raise MocapError(str(error).replace(error.key, option, 1)) from None
