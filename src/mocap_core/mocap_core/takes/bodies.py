"""A take's performers as motions, and motions as a take."""

import contextlib
import heapq
import itertools
import shutil
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mocap_core import limits, rig, skeletons_cdr
from mocap_core.errors import MocapError, unknown
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin, Stamper, is_audience
from mocap_core.motion import Motion
from mocap_core.names import unique
from mocap_core.poses import Poses
from mocap_core.takes.capture_times import CaptureTimes
from mocap_core.takes.metadata import Qos, Topic
from mocap_core.takes.reader import SKELETONS_TYPE, Take
from mocap_core.takes.writer import TakeWriter

CHUNK_POSES = 4096
"""About 6 MB."""

_DEFINITION = f"\n{'=' * 80}\nMSG: ".join(
    [
        "uint16 MAX_BODIES=25\nfloat32 LOST=0.0\nfloat32 INFERRED=0.5\nfloat32 MEASURED=1.0\n"
        "std_msgs/Header header\nSourceFrame frame\nstring rig\nstring[] ids\nstring[] names\n"
        "float32[] positions\nfloat32[] rotations\nfloat32[] confidences",
        "std_msgs/Header\nbuiltin_interfaces/Time stamp\nstring frame_id",
        "builtin_interfaces/Time\nint32 sec\nuint32 nanosec",
        "mocap_msgs/SourceFrame\n"
        "string source\nuint64 epoch\nuint64 sequence\nuint16 part\nuint16 parts\n",
    ]
)
_HASH = "RIHS01_557f02b5ad4dc6aa222cb928a6f828343f690b7da3301cc12d8420e4a384804e"
SKELETONS = Topic("/mocap/skeletons", SKELETONS_TYPE, _DEFINITION, _HASH, Qos(depth=256))
"""Spelled out, for machines with no ROS. A test compares it with the built message."""


def decode_bodies(reader: skeletons_cdr.Reader, data: bytes) -> BodyFrame:
    """Raises `ValueError` unless these are valid poses of the standard rig."""
    if not data.startswith(skeletons_cdr.LITTLE_ENDIAN):
        raise ValueError("not little-endian CDR")
    origin, (rig_name, ids, names), (positions, rotations, confidences) = reader.decode(data)
    shape = len(ids), rig.COUNT
    poses = Poses(
        positions.reshape(*shape, 3), rotations.reshape(*shape, 4), confidences.reshape(shape)
    )
    if rig_name != rig.NAME or len(names) != len(ids) or not poses.is_valid():
        raise ValueError("not valid poses")
    return BodyFrame(origin, ids, names, poses)


def encode_bodies(origin: Origin, ids: Sequence[str], names: Sequence[str], poses: Poses) -> bytes:
    arrays = poses.positions, poses.rotations, poses.confidences
    return skeletons_cdr.encode("world", origin, (rig.NAME, tuple(ids), tuple(names)), arrays)


def motion_chunks(take: Take, most_poses: int = CHUNK_POSES) -> Iterator[list[Motion]]:
    """The performers who were on stage, a stretch of time after another, in constant memory.

    Each list has a piece for each performer who is in that stretch. A performer keeps the name
    that they first had, which no other has. Times count from the first frame's capture.
    """
    pieces: dict[str, list[tuple[float, Poses]]] = defaultdict(list)
    for count, (name, time_s, pose) in enumerate(_poses(take), 1):
        pieces[name].append((time_s, pose))
        if count % most_poses == 0:
            yield [_piece(*each) for each in pieces.items()]
            pieces.clear()
    if pieces:
        yield [_piece(*each) for each in pieces.items()]


def take_motions(take: Take) -> list[Motion]:
    """Each performer whole, in order of appearance. A late one's times start late."""
    pieces: dict[str, list[Motion]] = defaultdict(list)
    for piece in itertools.chain.from_iterable(motion_chunks(take)):
        pieces[piece.performer].append(piece)
    return [_joined(pieces.pop(name)) for name in list(pieces)]


def opening_of(take: Take, performer: str, seconds: float) -> Motion:
    """One performer's first `seconds`, for which no more of a long take is read or held.

    The name is matched regardless of case; none means the first to appear.
    """
    frames: list[tuple[float, Poses]] = []
    found, others = "", set()
    for name, time_s, pose in _poses(take):
        if not found and performer.casefold() in ("", name.casefold()):
            found = name
        if frames and time_s > frames[0][0] + seconds:
            break
        if name == found:  # A copy, since a view would hold everyone else in its message
            frames.append((time_s, Poses.stack([pose])[0]))
        else:
            others.add(name)
    if not found:
        raise MocapError(f"{take.path}: {unknown('performer', performer, sorted(others))}")
    return _piece(found, frames)


def write_take(folder: Path, chunks: Iterable[Sequence[Motion]], split: bool = True) -> None:
    """From what `motion_chunks` gives, or from `[motions]`. A failure leaves no take behind.

    Without `split`, it has one MCAP file however long it is.
    """
    writer = TakeWriter(folder, "mocap", split)
    start_ns = time.time_ns()
    stampers: dict[str, Stamper] = {}
    with contextlib.ExitStack() as unless_written:
        unless_written.callback(shutil.rmtree, folder, ignore_errors=True)
        with contextlib.closing(writer):
            for motions in chunks:
                for time_s, name, pose in heapq.merge(*map(_frames, motions), key=lambda f: f[0]):
                    if name not in stampers:
                        stampers[name], writer.performers[name] = Stamper(name), None
                    origin = stampers[name].next(start_ns + round(time_s * NANOSECONDS))
                    data = encode_bodies(origin, [name], [name], pose)
                    writer.add(SKELETONS, origin.stamp_ns, data)
        unless_written.pop_all()


def _poses(take: Take) -> Iterator[tuple[str, float, Poses]]:
    topic, reader, captures = take.bodies_topic(), skeletons_cdr.Reader(), CaptureTimes()
    names: dict[tuple[str, str], str] = {}
    last_ns: dict[tuple[str, str], int] = {}
    taken, namesakes = set[str](), Counter[str]()
    first_ns = None
    for entry in take.read([topic]):
        try:
            frame = decode_bodies(reader, entry.data)
        except ValueError:
            take.warn(f"frames on {topic} that are not valid {rig.NAME} bodies are left out")
            continue
        if is_audience(frame.origin.source):
            continue
        time_ns = captures.of(frame.origin, entry.time_ns)
        first_ns = time_ns if first_ns is None else first_ns
        for row, id in enumerate(frame.ids):
            key = frame.origin.source, id
            if time_ns > last_ns.get(key, first_ns - 1):
                last_ns[key] = time_ns
                if key not in names:
                    namesakes[name := frame.names[row] or key[0]] += 1
                    numbered = f"{name} {namesakes[name]}" if namesakes[name] > 1 else name
                    names[key] = unique(numbered, taken, " ")
                    taken.add(names[key])
                yield names[key], (time_ns - first_ns) / NANOSECONDS, frame.poses[row]
    if not names:
        raise take.lacks(f"has no valid {rig.NAME} bodies on {topic}")


def _piece(name: str, frames: list[tuple[float, Poses]]) -> Motion:
    times, poses = zip(*frames, strict=True)
    return _joined([Motion(name, np.array(times), Poses.stack(poses))])


def _joined(pieces: list[Motion]) -> Motion:
    arrays = (
        np.concatenate([getattr(piece.poses, field) for piece in pieces], dtype=float)
        for field in ("positions", "rotations", "confidences")
    )
    times = np.concatenate([piece.times for piece in pieces])
    return Motion(pieces[0].performer, times, Poses(*arrays))


def _frames(motion: Motion) -> Iterator[tuple[float, str, Poses]]:
    if not motion.poses.is_valid():
        raise MocapError(f"{motion.performer!r} has no valid poses")
    if motion.duration > limits.LONGEST_S:
        raise MocapError(
            f"{motion.performer!r} ends after {motion.duration:g} s, too late for a take"
        )
    for index, time_s in enumerate(motion.times.tolist()):
        yield time_s, motion.performer, motion.poses[index]
