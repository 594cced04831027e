"""The lists in `requirements/` and their locks."""

import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "requirements"


def lock(name: str) -> Path:
    return FOLDER / f"{name}.txt"


def listed(name: str) -> list[str]:
    """What a `.in` list itself asks for, leaving out the lists that it includes."""
    return _requirements(FOLDER / f"{name}.in")


def locked(name: str) -> list[str]:
    """Every requirement of a lock, with its version and marker but not its hashes."""
    return _requirements(lock(name))


def pinned(projects: list[str], name: str) -> list[str]:
    """These projects, at their versions in a lock."""
    return [pin for pin in locked(name) if pin.partition("==")[0] in projects]


def _requirements(file: Path) -> list[str]:
    return [text.strip() for text in re.findall(r"^\w[^#\\\n]*", file.read_text("utf-8"), re.M)]
