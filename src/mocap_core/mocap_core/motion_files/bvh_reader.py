"""BVH text to a clip on the file's own skeleton."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mocap_core import limits, quat, rig, tables
from mocap_core.arrays import Floats, length
from mocap_core.errors import BrokenFile, quoted
from mocap_core.motion_files import numbers
from mocap_core.motion_files.clip import END_SITE, Clip

_START = re.compile(r"^[^\S\n]*(HIERARCHY\b|ROOT[^\S\n]+\S.*\s*\{)", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(r"[{}]|[^\s{}]+")
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_HEADING = re.compile(r"\s*(frames|frame\s*time)\s*:?\s*(\S*)\s*", re.IGNORECASE)


@dataclass
class _Joint:
    name: str
    parent: int
    line: int
    offset: Floats | None = None
    channels: dict[int, str] = field(default_factory=dict)
    """By column of the motion table."""


def is_bvh(text: str) -> bool:
    return _START.search(text[:10_000]) is not None


def read_bvh(text: str) -> tuple[list[Clip], list[str]]:
    """A clip for each ROOT, and warnings."""
    start = _START.search(text)
    rows = _content(text, start.start() if start else 0)
    words = _Words(rows)
    skeletons = _hierarchy(words)
    columns = {
        column: f"{joint.name} {channel.capitalize()}"
        for joints in skeletons
        for joint in joints
        for column, channel in joint.channels.items()
    }
    promised, frame_time = _timing(rows, words.line)
    # Joints without channels take no room in a file, but they do in memory. So do the rig's.
    size = sum(max(len(joints), rig.COUNT) for joints in skeletons)
    most_frames = (1_000_000 + len(text) // 4) // size
    values = _frames(rows, [columns[column] for column in sorted(columns)], most_frames)
    if not len(values):
        raise BrokenFile("there are no frames", text.count("\n") + 1)
    warnings = []
    if promised != len(values):
        warnings.append(f"the header promises {promised} frames, but there are {len(values)}")
    times = np.arange(len(values)) * frame_time
    return [_clip(joints, times, values) for joints in skeletons], warnings


def _content(text: str, start: int) -> Iterator[tuple[int, str]]:
    """The lines from an index on, numbered, without blank ones and comments."""
    for number, written in tables.lines(text, start):
        line = written.strip()
        if line and not line.startswith(("#", "//")):
            yield number, line


class _Words:
    """The words of the hierarchy, and the line that the latest came from."""

    def __init__(self, lines: Iterator[tuple[int, str]]) -> None:
        self._lines = lines
        self._rest: list[str] = []
        self.line = 1

    def take(self, expected: str) -> str:
        while not self._rest:
            self.line, text = next(self._lines, (self.line, ""))
            if not text:
                raise BrokenFile(f"the file ends where {expected} should be", self.line)
            self._rest = _WORD.findall(text)[::-1]
        return self._rest.pop()

    def name(self) -> str:
        """Reads up to an opening brace. Names such as "Bip01 L Thigh" have spaces."""
        words = []
        while self._rest and self._rest[-1] != "{":
            words.append(self._rest.pop())
        if (word := self.take("'{'")) != "{":
            raise BrokenFile(f"expected '{{', not {quoted(word)}", self.line)
        return " ".join(words)

    def number(self, what: str) -> float:
        return numbers.number(self.take(what), what, self.line)


def _hierarchy(words: _Words) -> list[list[_Joint]]:
    """Reads up to MOTION. It keeps its own stack, so nesting cannot exhaust Python's."""
    skeletons: list[list[_Joint]] = []
    joints: list[_Joint] = []
    inside: list[int] = []
    columns = count = 0
    while True:
        word = words.take("'}'" if inside else "MOTION")
        keyword, line = word.upper(), words.line
        if keyword in (("JOINT", "END", "ENDSITE") if inside else ("ROOT",)):
            if not inside:
                skeletons.append(joints := [])
            if (count := count + 1) > limits.JOINTS:
                raise BrokenFile(f"more than {limits.JOINTS} joints", line)
            name = words.name() or f"joint{len(joints)}"
            name = END_SITE if keyword.startswith("END") else name
            joints.append(_Joint(name, inside[-1] if inside else -1, line))
            inside.append(len(joints) - 1)
        elif not inside:
            if keyword == "MOTION" and skeletons:
                return skeletons
            if keyword != "HIERARCHY":
                expected = "MOTION" if skeletons else "ROOT"
                raise BrokenFile(f"expected {expected}, not {quoted(word)}", line)
        elif keyword == "OFFSET":
            joints[inside[-1]].offset = np.array([words.number("OFFSET") for _ in range(3)])
        elif keyword == "CHANNELS":
            channels = _channels(words)
            joints[inside[-1]].channels.update(enumerate(channels, start=columns))
            columns += len(channels)
        elif keyword == "}":
            joint = joints[inside.pop()]
            if joint.offset is None:
                raise BrokenFile(f"{quoted(joint.name or 'End Site')} has no OFFSET", joint.line)
        elif keyword == "MOTION":
            joint = joints[inside[-1]]
            raise BrokenFile(f"a '}}' is missing: {quoted(joint.name)} is still open", line)
        else:
            raise BrokenFile(
                f"expected OFFSET, CHANNELS, JOINT, End Site or '}}', not {quoted(word)}", line
            )


def _channels(words: _Words) -> list[str]:
    count, line = words.take("the number of channels"), words.line
    if not re.fullmatch(r"[0-9]", count):
        raise BrokenFile(f"expected 0 to 9 channels, not {quoted(count)}", line)
    channels = [words.take("a channel") for _ in range(int(count))]
    for channel in channels:
        if not _CHANNEL.fullmatch(channel.lower()):
            raise BrokenFile(
                f"expected {count} channels such as Xposition or Zrotation, not {quoted(channel)}",
                line,
            )
    return [channel.lower() for channel in channels]


def _timing(rows: Iterator[tuple[int, str]], line: int) -> tuple[int, float]:
    """The promised number of frames, and the seconds between them."""
    values = []
    for heading in ("Frames", "Frame Time"):
        line, text = next(rows, (line, ""))
        match = _HEADING.fullmatch(" ".join(text[:200].split()))
        if not match or match[1].lower().replace(" ", "") != heading.lower().replace(" ", ""):
            found = quoted(text) if text else "the end of the file"
            raise BrokenFile(f"expected '{heading}:' and a number, not {found}", line)
        values.append(numbers.number(match[2], heading, line))
    frames, frame_time = values
    if not limits.SHORTEST_STEP_S <= frame_time <= 10:
        raise BrokenFile(f"Frame Time must be the seconds between frames, not {frame_time:g}", line)
    # "0.008333" means 120 Hz. Taken at its word, it would drift by 0.14 s an hour.
    rate = round(1 / frame_time)
    return int(frames), 1 / rate if abs(rate * frame_time - 1) < 1e-4 else frame_time


def _frames(rows: Iterator[tuple[int, str]], columns: list[str], most: int) -> Floats:
    table, count = bytearray(), 0
    for count, (line, text) in enumerate(rows, start=1):
        words = text.replace(",", ".").split()
        if len(words) != len(columns):
            raise BrokenFile(
                f"frame {count} has {len(words)} values, "
                f"but the skeleton has {len(columns)} channels",
                line,
            )
        if count > most:
            raise BrokenFile(f"more than {most} frames, with hardly a channel in each", line)
        table += numbers.row(words, columns, line).tobytes()
    return np.frombuffer(table).reshape(count, len(columns))


def _clip(joints: list[_Joint], times: Floats, values: Floats) -> Clip:
    """A joint at a time, so that only the result is ever held for all of them."""
    offsets = np.array([joint.offset for joint in joints])
    positions, rotations = (np.empty((len(times), len(joints), width)) for width in (3, 4))
    for index, joint in enumerate(joints):
        turns = {c: name[0] for c, name in joint.channels.items() if name.endswith("rotation")}
        turn = quat.from_euler("".join(turns.values()), np.radians(values[:, [*turns]]))
        shift = np.tile(offsets[index], (len(times), 1))
        moves = {c: name[0] for c, name in joint.channels.items() if name.endswith("position")}
        if moves:
            axes = ["xyz".index(axis) for axis in moves.values()]
            moved = values[:, [*moves]]
            # Most exporters write the whole translation; some, only its change from OFFSET.
            offset = offsets[index, axes]
            is_change = index > 0 and np.percentile(length(moved), 99) < 0.25 * length(offset)
            shift[:, axes] = moved + offset if is_change else moved
        if index:
            above = rotations[:, joint.parent]
            shift = positions[:, joint.parent] + quat.rotate(above, shift)
            turn = quat.multiply(above, turn)
        positions[:, index], rotations[:, index] = shift, turn
    names, parents = zip(*((joint.name, joint.parent) for joint in joints), strict=True)
    return Clip(names, parents, offsets, times, positions, rotations)
