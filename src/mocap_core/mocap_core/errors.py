"""The error for anything a user can put right."""

import difflib
from collections.abc import Iterable


class MocapError(Exception):
    """Bad input or a bad setting. The message is one line that names the cause.

    Commands and nodes print it without a traceback and exit with `BAD_INPUT`.
    """


BAD_INPUT = 2


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Words for a name that is not among `choices`, with the nearest one if it is a typo."""
    choices = list(choices)
    spellings = {choice.lower(): choice for choice in choices}
    hint = f"choose from {', '.join(choices)}"
    for nearest in difflib.get_close_matches(name.lower(), spellings, n=1):
        hint = f"did you mean {spellings[nearest]!r}?"
    return f"unknown {what} {name!r}; {hint}"
