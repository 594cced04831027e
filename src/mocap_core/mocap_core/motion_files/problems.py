"""What a reader raises. Readers take text, not paths, so the caller adds the file's name."""

from mocap_core.errors import MocapError


class BrokenFile(MocapError):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def quoted(word: str) -> str:
    """A piece of the file, short enough for a one-line message."""
    return repr(word if len(word) <= 40 else word[:37] + "...")
