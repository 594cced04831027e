"""The file that keeps the examples."""

import json
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from mocap_core import text_files
from mocap_core.arrays import Floats
from mocap_core.errors import MocapError, unknown
from mocap_drivers.gestures import shapes
from mocap_drivers.gestures.examples import FEWEST_KEYS, LONGEST_S, STRIDE
from mocap_drivers.gestures.matching import LIMITS, Gesture, Matcher, learn

FORMAT, VERSION = "mocap gestures", 1
LONGEST_NAME = 64
MOST_EXAMPLES = 20

Library: TypeAlias = dict[str, list[Floats]]


def read(path: Path) -> Library:
    try:
        saved = json.loads(text_files.read_text(path))
    except (ValueError, RecursionError) as error:
        line = f":{error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise MocapError(f"{path}{line}: not a gesture file, or a damaged one") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise MocapError(f"{path}: not a gesture file")
    try:
        if saved["version"] > VERSION:
            raise MocapError(f"{path}: has version {saved['version']}, from a newer mocap; upgrade")
        listed = saved["gestures"].items()
        if any(len(examples) > MOST_EXAMPLES for _, examples in listed):
            raise MocapError(f"{path}: a gesture has {MOST_EXAMPLES} examples at most")
        return {
            name: [_example(keys) for keys in examples] for name, examples in listed if examples
        }
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError):
        raise MocapError(f"{path}: the gestures in it are damaged") from None


def write(path: Path, library: Library) -> None:
    gestures = {name: [each.round(3).tolist() for each in library[name]] for name in library}
    text = json.dumps({"format": FORMAT, "version": VERSION, "gestures": gestures})
    with text_files.replacing(path) as file:
        file.write(f"{text}\n".encode())


def learn_all(library: Library) -> list[Gesture]:
    return [learn(name, examples) for name, examples in library.items()]


def check_name(name: str) -> None:
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
        raise MocapError(
            f"a gesture's name is 1 to {LONGEST_NAME} printable characters, "
            f"with no space at either end, not {name[: LONGEST_NAME + 1]!r}"
        )


def add(path: Path, name: str, examples: list[Floats]) -> list[str]:
    """Creates the file if need be. Returns words for the user on each example."""
    check_name(name)
    library = read(path) if path.exists() else {}
    if len(library.get(name, ())) + len(examples) > MOST_EXAMPLES:
        raise MocapError(f"a gesture has {MOST_EXAMPLES} examples at most; remove some of {name!r}")
    reports = []
    for example in examples:
        doubts = _doubts(library, name, example)
        library.setdefault(name, []).append(example)
        limbs = ", ".join(learn(name, library[name]).limb_names)
        stored = f"stored example {len(library[name])} of {name!r}: {seconds(example):.1f} s"
        reports.append("; ".join([f"{stored} of {limbs}", *doubts]))
    write(path, library)
    return reports


def remove(path: Path, name: str, number: int | None = None) -> None:
    """One example, counted from 1, or else the whole gesture."""
    library = read(path)
    if name not in library:
        raise MocapError(unknown("gesture", name, library) if library else f"{path} is empty")
    if number is not None and not 1 <= number <= len(library[name]):
        raise MocapError(f"{name!r} has examples 1 to {len(library[name])}, not {number}")
    library[name] = [each for n, each in enumerate(library[name], 1) if number not in (None, n)]
    write(path, {name: examples for name, examples in library.items() if examples})


def seconds(example: Floats) -> float:
    return len(example) * STRIDE / shapes.RATE


def _doubts(library: Library, name: str, example: Floats) -> list[str]:
    doubts = []
    for gesture in learn_all(library):
        distance = Matcher([gesture]).distances_of(example).min()
        if gesture.name == name and distance > LIMITS[1]:
            doubts.append("it is unlike the others, so remove it if it was a slip")
        elif gesture.name != name and distance < gesture.limit:
            doubts.append(f"it could be taken for {gesture.name!r}")
    return doubts


def _example(keys: Any) -> Floats:
    example = np.array(keys, float)
    if example.shape[1:] != (shapes.SIZE,) or len(example) < FEWEST_KEYS:
        raise ValueError
    if seconds(example) > LONGEST_S:
        raise ValueError
    if not (np.abs(example) < 1.01).all() or example.var(axis=0).sum() < 1e-4:
        raise ValueError
    return example
