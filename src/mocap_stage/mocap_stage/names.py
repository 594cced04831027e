"""Display names: unique among those on stage, and the same when a performer comes back."""

import itertools
import unicodedata
from collections import OrderedDict
from collections.abc import Hashable, Iterable

MAX_LENGTH = 64
REMEMBERED = 4096
"""So many departed performers can have their old name back; the oldest is forgotten first."""


def tidy(name: str) -> str:
    """One line of at most `MAX_LENGTH` characters, with no control characters."""
    name = unicodedata.normalize("NFC", name[: 16 * MAX_LENGTH])
    visible = "".join(" " if unicodedata.category(char) == "Cc" else char for char in name)
    return " ".join(visible.split())[:MAX_LENGTH].rstrip()


class Names:
    """Hands out `Ada`, `Ada 2`, `Ada 3`. Names that differ only in case count as the same."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._reserved: set[str] = set()
        self._earlier: OrderedDict[tuple[Hashable, str], str] = OrderedDict()

    def reserve(self, names: Iterable[str]) -> None:
        """From now on these, and no others, are kept back."""
        self._reserved = {name.casefold() for name in names}

    def is_reserved(self, name: str) -> bool:
        return name.casefold() in self._reserved

    def take(self, key: Hashable, wanted: str) -> str:
        base = tidy(wanted) or "performer"
        numbered = (
            f"{base[: MAX_LENGTH - len(str(number)) - 1].rstrip()} {number}"
            for number in itertools.count(2)
        )
        choices = itertools.chain([self._earlier.pop((key, wanted), base), base], numbered)
        free = (choice for choice in choices if choice.casefold() not in self._taken)
        name = next(choice for choice in free if not self.is_reserved(choice))
        self._taken.add(name.casefold())
        return name

    def free(self, name: str) -> None:
        self._taken.remove(name.casefold())

    def release(self, key: Hashable, wanted: str, name: str) -> None:
        """Frees it, and remembers whose it was."""
        self.free(name)
        self._earlier[key, wanted] = name
        if len(self._earlier) > REMEMBERED:
            self._earlier.popitem(last=False)
