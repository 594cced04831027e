"""Picks a writer by a file's extension, and feeds it in constant memory."""

import contextlib
import lzma
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeAlias, TypeVar

from mocap_core import takes, text_files
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import bvh_writer, csv_format, gltf_writer, npz_format
from mocap_core.motion_files.reels import Outline, Reel

Chunks: TypeAlias = Iterable[Sequence[Motion]]
"""One stretch of time after another, each with a piece for every performer who is in it."""
T = TypeVar("T", bound=Outline)

_WRITERS: dict[str, Callable[[IO[bytes], Sequence[Reel], IO[bytes]], None]] = {
    ".bvh": lambda file, reels, _: bvh_writer.write_bvh(file, reels),
    ".csv": lambda file, reels, _: csv_format.write_csv(file, reels),
    ".npz": lambda file, reels, _: npz_format.write_npz(file, reels),
    ".glb": gltf_writer.write_glb,
    ".gltf": gltf_writer.write_gltf,
}
"""Each is given the file, the performers, and a scratch file."""
_PACKABLE = (".bvh", ".csv")
_TAKES = (".mcap", "")


def check_writable(path: Path) -> None:
    """Raises now if `write_motions` would refuse this name."""
    _suffix(path)


def write_motions(path: Path, motions: Sequence[Motion]) -> None:
    """The extension picks the format; none means a take. A failure leaves `path` as it was."""
    write_chunks(path, [motions])


def write_chunks(
    path: Path, chunks: Chunks, progress: Callable[[float], None] = lambda _: None
) -> Sequence[Outline]:
    """As `write_motions`. Once all is read, `progress` is told the share that is written."""
    suffix = _suffix(path)
    chunks = _checked(chunks, path)
    try:
        if suffix in _TAKES:
            return _write_take(path, chunks)
        # Beside the output, since the system's temporary folder may be memory.
        with (
            text_files.replacing(path) as file,
            tempfile.TemporaryFile(dir=path.parent) as frames,
            tempfile.TemporaryFile(dir=path.parent) as scratch,
            _packing(file, path) as packed,
        ):
            passes = npz_format.PASSES if suffix == ".npz" else 1
            reels = _wind(chunks, frames, lambda share: progress(share / passes))
            _WRITERS[suffix](packed, reels, scratch)
            return reels
    except OSError as error:
        raise MocapError(f"cannot write {path}: {error.strerror or error}") from None


def _suffix(path: Path) -> str:
    name = Path(path.name.lower())
    if name.suffix == ".xz" and name.with_suffix("").suffix in _PACKABLE:
        name = name.with_suffix("")
    if name.suffix not in (*_WRITERS, *_TAKES):
        raise MocapError(
            f"cannot write {path}: the name must end in one of {', '.join(_WRITERS)}, .mcap, "
            "or have no extension, for a take's folder"
        )
    return name.suffix


def _checked(chunks: Chunks, path: Path) -> Iterator[Sequence[Motion]]:
    any_motion = False
    for chunk in chunks:
        for piece in chunk:
            if not len(piece.times) or not piece.poses.is_valid():
                raise MocapError(f"cannot write {path}: {piece.performer!r} has no valid poses")
            any_motion = True
        yield chunk
    if not any_motion:
        raise MocapError(f"cannot write {path}: there is no motion")


def _packing(file: IO[bytes], path: Path) -> contextlib.AbstractContextManager[IO[bytes]]:
    if path.suffix.lower() == ".xz":
        return lzma.LZMAFile(file, "w", preset=1)
    return contextlib.nullcontext(file)


def _wind(chunks: Chunks, file: IO[bytes], progress: Callable[[float], None]) -> list[Reel]:
    reels: dict[tuple[str, int], Reel] = {}
    read = 0

    def on_read(frames: int) -> None:
        nonlocal read
        read += frames
        progress(read / total)

    for _ in _outlined(chunks, reels, lambda piece: Reel(piece, file, on_read)):
        pass
    total = sum(reel.frames for reel in reels.values())
    return list(reels.values())


def _outlined(
    chunks: Chunks, outlines: dict[tuple[str, int], T], create: Callable[[Motion], T]
) -> Iterator[list[Motion]]:
    """Fills in `outlines` as it passes the chunks on, with namesakes in one chunk numbered."""
    for chunk in chunks:
        named, seen = [], Counter[str]()
        for piece in chunk:
            seen[name := piece.performer] += 1
            number = seen[name]
            if (name, number) not in outlines:
                outlines[name, number] = create(piece)
            outlines[name, number].extend(piece)
            named.append(replace(piece, performer=f"{name} {number}") if number > 1 else piece)
        yield named


def _write_take(path: Path, chunks: Chunks) -> list[Outline]:
    outlines: dict[tuple[str, int], Outline] = {}
    if path.exists():
        raise MocapError(f"{path} exists, and a take is never overwritten")
    if path.suffix:
        with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
            folder = Path(drafts, "take")
            takes.write_take(folder, _outlined(chunks, outlines, Outline), split=False)
            [file] = folder.glob("*.mcap")
            file.rename(path)
    else:
        takes.write_take(path, _outlined(chunks, outlines, Outline))
    return list(outlines.values())
