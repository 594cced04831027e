"""The error for anything a user can put right."""

import difflib
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class MocapError(Exception):
    """Bad input or a bad setting. The message is one line that names the cause.

    Commands and nodes print it without a traceback and exit with `BAD_INPUT`.
    """


BAD_INPUT = 2


class BrokenFile(MocapError):
    """What a reader raises. Readers take content, not paths, so `naming` adds the file."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file, and any line, in front of a reader's error."""
    try:
        yield
    except MocapError as error:
        line = f":{error.line}" if isinstance(error, BrokenFile) and error.line else ""
        raise MocapError(f"{path}{line}: {error}") from None
    except MemoryError:
        raise MocapError(f"{path}: there is not enough memory to read it; split it") from None


def quoted(word: str) -> str:
    """A piece of a file, short enough for a one-line message."""
    return repr(word if len(word) <= 40 else word[:37] + "...")


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Words for a name that is not among `choices`, with the nearest one if it is a typo."""
    choices = list(choices)
    spellings = {choice.lower(): choice for choice in choices}
    hint = f"choose from {', '.join(choices)}"
    for nearest in difflib.get_close_matches(name.lower(), spellings, n=1):
        hint = f"did you mean {spellings[nearest]!r}?"
    if name not in choices and unicodedata.normalize("NFC", name) in choices:
        hint = "its accents are coded apart from their letters, so type it afresh"
    return f"unknown {what} {name!r}; {hint}"
