"""YAML as text that remembers its lines.

An ordinary loader guesses types: the performer `06_14` becomes the octal number 396, and `no`
becomes false. Here each scalar stays text until the setting that it is for converts it.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mocap_core import limits
from mocap_core.errors import MocapError
from mocap_core.text_files import read_text

MAX_BYTES = 256 * 2**10
MAX_VALUES = 100_000
MAX_CHARACTERS = 4_000_000
"""Both with aliases expanded, because a few lines of them can stand for billions."""

_NULLS = ("", "~", "null", "Null", "NULL")
_MERGE = "tag:yaml.org,2002:merge"
# Text copied from a web page has no-break spaces where YAML's syntax needs plain ones.
_SYNTAX_SPACES = re.compile(r"(?:^|(?<=[-:,]))[ \xa0]+", re.MULTILINE)
# YAML forbids a tab only where it indents. PyYAML refuses nearly all.
_AFTER_INDENT = re.compile(r"^[ \t]*(?:#.*)?$|\S.*", re.MULTILINE)


class Place(NamedTuple):
    file: Path
    line: int

    def error(self, message: object) -> MocapError:
        return MocapError(f"{self.file}:{self.line}: {message}")


class Entry(NamedTuple):
    """A value and where it stands: at its key, if it has one."""

    place: Place
    value: "str | list[Entry] | dict[str, Entry] | None"

    def plain(self) -> Any:
        """The value, without places."""
        if isinstance(self.value, list):
            return [item.plain() for item in self.value]
        if isinstance(self.value, dict):
            return {key: item.plain() for key, item in self.value.items()}
        return self.value


def read_yaml(file: Path) -> Entry:
    text = _SYNTAX_SPACES.sub(lambda spaces: " " * len(spaces[0]), read_text(file, MAX_BYTES))
    text = _AFTER_INDENT.sub(lambda rest: rest[0].replace("\t", " "), text)
    try:
        composed = yaml.compose_all(text, yaml.SafeLoader)
        documents = [node for node in composed if node.value != ""]
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, error) from None
    except yaml.reader.ReaderError as error:
        place = Place(file, text.count("\n", 0, error.position) + 1)
        raise place.error(f"the character {text[error.position]!r} is not allowed") from None
    except RecursionError:
        raise MocapError(f"{file} is nested too deeply") from None
    reader = _Reader(file)
    if documents[1:]:
        raise reader.place(documents[1]).error("a second document starts here; remove the ---")
    return reader.entry(documents[0]) if documents else Entry(Place(file, 1), None)


def _syntax_error(file: Path, error: yaml.MarkedYAMLError) -> MocapError:
    problem = error.problem or "not YAML"
    if "'\\t'" in problem:
        problem = "YAML does not allow a tab in indentation; use spaces"
    elif problem.startswith("mapping values are not allowed"):
        problem = "unexpected ':'; check the indentation, or put the value in quotes"
    elif error.context and error.context_mark:
        problem += f", {error.context} from line {error.context_mark.line + 1}"
    return Place(file, error.problem_mark.line + 1 if error.problem_mark else 1).error(problem)


class _Reader:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._values = self._characters = 0

    def place(self, node: yaml.Node) -> Place:
        return Place(self._file, node.start_mark.line + 1)

    def entry(self, node: yaml.Node, depth: int = 0) -> Entry:
        place = self.place(node)
        self._values += 1
        if depth > limits.DEPTH:
            raise place.error("nested too deeply")
        if self._values > MAX_VALUES:
            raise place.error(f"more than {MAX_VALUES} values")
        if isinstance(node, yaml.ScalarNode):
            self._characters += len(node.value)
            if self._characters > MAX_CHARACTERS:
                raise place.error(f"its aliases stand for more than {MAX_CHARACTERS} characters")
            return Entry(place, None if not node.style and node.value in _NULLS else node.value)
        if isinstance(node, yaml.SequenceNode):
            return Entry(place, [self.entry(item, depth + 1) for item in node.value])
        return Entry(place, self._mapping(node, depth + 1))

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Entry]:
        merged: dict[str, Entry] = {}
        own: dict[str, Entry] = {}
        for key, value in node.value:
            place, entry = self.place(key), self.entry(value, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise place.error("expected a name before the ':'")
            if key.tag == _MERGE:
                for defaults in _merged(entry):
                    merged = defaults | merged
            elif key.value in own:
                raise place.error(f"{key.value!r} is already on line {own[key.value].place.line}")
            else:
                own[key.value] = entry._replace(place=place)
        return merged | own


def _merged(entry: Entry) -> Iterator[dict[str, Entry]]:
    for each in entry.value if isinstance(entry.value, list) else [entry]:
        if not isinstance(each.value, dict):
            raise each.place.error("only keys and their values can be merged with <<")
        yield each.value
