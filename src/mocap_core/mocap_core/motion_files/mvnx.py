"""Xsens MVN's XML export, which holds each segment's pose in the world."""

from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from mocap_core import kinematics, limits
from mocap_core.arrays import Floats, length, unit
from mocap_core.errors import BrokenFile
from mocap_core.motion_files import numbers
from mocap_core.motion_files.clip import Clip
from mocap_core.tables import HEAD_CHARACTERS

_CHAINS = (
    ("Pelvis", "L5", "L3", "T12", "T8", "Neck", "Head"),
    ("T8", "RightShoulder", "RightUpperArm", "RightForeArm", "RightHand"),
    ("T8", "LeftShoulder", "LeftUpperArm", "LeftForeArm", "LeftHand"),
    ("Pelvis", "RightUpperLeg", "RightLowerLeg", "RightFoot", "RightToe"),
    ("Pelvis", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToe"),
)
_SEGMENTS = ("Pelvis", *(segment for chain in _CHAINS for segment in chain[1:]))
_PARENTS = (-1, *(_SEGMENTS.index(segment) for chain in _CHAINS for segment in chain[:-1]))

_SUBJECT = ["mvnx", "subject"]
_SEGMENT = [*_SUBJECT, "segments", "segment"]
_FRAME = [*_SUBJECT, "frames", "frame"]


def is_mvnx(text: str) -> bool:
    return "<mvnx" in text[:HEAD_CHARACTERS]


def read_mvnx(text: str) -> list[Clip]:
    """A clip for each subject."""
    if not (clips := _Reader().read(text)):
        raise BrokenFile("there is no <subject>")
    return clips


@dataclass
class _Subject:
    frame_rate: str
    line: int
    labels: dict[str, int] = field(default_factory=dict)
    segments: int = 0
    indices: list[float] = field(default_factory=list)
    poses: bytearray = field(default_factory=bytearray)
    """For each frame and segment, a position and a quaternion, x y z w."""

    def order(self) -> list[int]:
        if missing := [segment for segment in _SEGMENTS if segment not in self.labels]:
            raise BrokenFile(f"there is no segment {missing[0]}", self.line)
        return [self.labels[segment] for segment in _SEGMENTS]

    def add_frame(self, index: str | None, texts: dict[str, list[str]], line: int) -> None:
        count = len(self.indices)
        number = count if index is None else numbers.number(index, "a frame's index", line)
        if count and number <= self.indices[-1]:
            raise BrokenFile("the frames are out of order", line)
        order = self.order()
        positions = _values(texts, "position", 3, order, line)
        rotations = _values(texts, "orientation", 4, order, line)
        if length(rotations).min() < 0.5:
            raise BrokenFile("an <orientation> is not a unit quaternion", line)
        self.indices.append(number)
        self.poses += np.hstack([positions, unit(rotations)[:, [1, 2, 3, 0]]]).tobytes()

    def clip(self) -> Clip:
        self.order()
        if not self.indices:
            raise BrokenFile("there are no frames", self.line)
        if (rate := numbers.number(self.frame_rate, "frameRate", self.line)) < 0.1:
            raise BrokenFile(f"frameRate must be frames a second, not {rate:g}", self.line)
        poses = np.frombuffer(self.poses).reshape(-1, len(_SEGMENTS), 7)
        positions, rotations = poses[..., :3], poses[..., 3:]
        offsets = kinematics.offsets_of(positions[0], rotations[0], _PARENTS)
        times = np.array(self.indices) / rate
        return Clip(_SEGMENTS, _PARENTS, offsets, times, positions, rotations)


class _Reader:
    """Keeps no tree: poses are a fifth of the file."""

    def __init__(self) -> None:
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.EntityDeclHandler = parser.AttlistDeclHandler = self._refuse_declaration
        self._path: list[str] = []
        self._clips: list[Clip] = []
        self._subject = _Subject("", 0)
        self._frame: dict[str, str] = {}
        self._texts: dict[str, list[str]] = {}
        self._lines_above = self._frame_line = 0

    def read(self, text: str) -> list[Clip]:
        document = text.lstrip()
        self._lines_above = text.count("\n", 0, len(text) - len(document))
        try:
            self._parser.Parse(document, True)
        except expat.ExpatError as error:
            line = self._lines_above + error.lineno
            raise BrokenFile(f"broken XML: {expat.ErrorString(error.code)}", line) from None
        return self._clips

    @property
    def _line(self) -> int:
        return self._lines_above + self._parser.CurrentLineNumber

    def _refuse_declaration(self, *_: object) -> None:
        raise BrokenFile("an MVNX file declares no XML entities or attributes", self._line)

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        path = self._path
        path.append(tag := name.rpartition(" ")[2])
        if len(path) > limits.DEPTH:
            raise BrokenFile("nested too deeply", self._line)
        if path == _SUBJECT:
            self._subject = _Subject(attributes.get("frameRate", ""), self._line)
        elif path == _SEGMENT:
            self._subject.labels.setdefault(attributes.get("label", ""), self._subject.segments)
            self._subject.segments += 1
        elif path == _FRAME:
            self._frame, self._frame_line, self._texts = attributes, self._line, {}
        elif tag in ("position", "orientation") and path[:-1] == _FRAME:
            self._parser.CharacterDataHandler = self._texts.setdefault(tag, []).append

    def _end(self, _name: str) -> None:
        self._parser.CharacterDataHandler = None
        # The other types of frame are calibration poses.
        if self._path == _FRAME and self._frame.get("type") == "normal":
            self._subject.add_frame(self._frame.get("index"), self._texts, self._frame_line)
        elif self._path == _SUBJECT:
            self._clips.append(self._subject.clip())
        self._path.pop()


def _values(
    texts: dict[str, list[str]], tag: str, width: int, order: list[int], line: int
) -> Floats:
    """(segments, width). Props come after the body's segments."""
    if len(text := "".join(texts.get(tag, ()))) > limits.LINE_CHARACTERS:
        raise BrokenFile(f"<{tag}> is longer than {limits.LINE_CHARACTERS} characters", line)
    words = text.split()
    if len(words) % width or len(words) // width <= max(order):
        raise BrokenFile(f"<{tag}> has {len(words)} values, not {width} for each segment", line)
    return numbers.row(words, [f"<{tag}>"] * len(words), line).reshape(-1, width)[order]
