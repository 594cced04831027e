"""Xsens MVN's XML export, which holds each segment's pose in the world."""

from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

import numpy as np

from mocap_core import kinematics
from mocap_core.arrays import Floats, length, unit
from mocap_core.motion_files import numbers
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.problems import BrokenFile

_CHAINS = (
    ("Pelvis", "L5", "L3", "T12", "T8", "Neck", "Head"),
    ("T8", "RightShoulder", "RightUpperArm", "RightForeArm", "RightHand"),
    ("T8", "LeftShoulder", "LeftUpperArm", "LeftForeArm", "LeftHand"),
    ("Pelvis", "RightUpperLeg", "RightLowerLeg", "RightFoot", "RightToe"),
    ("Pelvis", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToe"),
)
_SEGMENTS = ("Pelvis", *(segment for chain in _CHAINS for segment in chain[1:]))
_PARENTS = (-1, *(_SEGMENTS.index(segment) for chain in _CHAINS for segment in chain[:-1]))


def is_mvnx(text: str) -> bool:
    return "<mvnx" in text[:10_000]


def read_mvnx(text: str) -> list[Clip]:
    """A clip for each subject."""
    if "<!ENTITY" in text:
        line = text.count("\n", 0, text.index("<!ENTITY")) + 1
        raise BrokenFile("an MVNX file declares no XML entities", line)
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        line = error.position[0] + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise BrokenFile(f"broken XML: {ErrorString(error.code)}", line) from None
    subjects = root.findall("{*}subject")
    if not subjects:
        raise BrokenFile("there is no <subject>")
    return [_clip(subject) for subject in subjects]


def _clip(subject: ElementTree.Element) -> Clip:
    labels = [segment.get("label") for segment in subject.iterfind("{*}segments/{*}segment")]
    if missing := [segment for segment in _SEGMENTS if segment not in labels]:
        raise BrokenFile(f"there is no segment {missing[0]}")
    # The other types of frame are calibration poses.
    frames = subject.findall("{*}frames/{*}frame[@type='normal']")
    if not frames:
        raise BrokenFile("there are no frames")
    rate = numbers.number(subject.get("frameRate", ""), "frameRate", None)
    if rate < 0.1:
        raise BrokenFile(f"frameRate must be frames a second, not {rate:g}")
    indices = [
        numbers.number(frame.get("index", str(count)), "a frame's index", None)
        for count, frame in enumerate(frames)
    ]
    if np.any(np.diff(indices) <= 0):
        raise BrokenFile("the frames are out of order")
    order = [labels.index(segment) for segment in _SEGMENTS]
    positions = np.array([_values(frame, "position", 3, order) for frame in frames])
    wxyz = np.array([_values(frame, "orientation", 4, order) for frame in frames])
    if length(wxyz).min() < 0.5:
        raise BrokenFile("an <orientation> is not a unit quaternion")
    rotations = unit(np.roll(wxyz, -1, axis=-1))
    offsets = kinematics.offsets_of(positions[0], rotations[0], _PARENTS)
    return Clip(_SEGMENTS, _PARENTS, offsets, np.array(indices) / rate, positions, rotations)


def _values(frame: ElementTree.Element, tag: str, width: int, order: list[int]) -> Floats:
    """(segments, width). Props come after the body's segments."""
    words = frame.findtext(f"{{*}}{tag}", "").split()
    where = f"<{tag}> of frame {frame.get('index', '')[:20]}"
    if len(words) % width or len(words) // width <= max(order):
        raise BrokenFile(f"{where} has {len(words)} values, not {width} for each segment")
    return numbers.row(words, [where] * len(words), None).reshape(-1, width)[order]
