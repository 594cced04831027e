"""Opens NumPy archives. NumPy itself believes every size that a file states."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mocap_core import limits, text_files
from mocap_core.errors import BrokenFile, MocapError


def is_npz(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


@contextmanager
def opened(content: bytes) -> Iterator[Mapping[str, Any]]:
    """The arrays by name. One that is missing or unusable raises `BrokenFile`, in the block too."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _check(archive, min(limits.unpacked_bytes(len(content)), limits.RECORDING_BYTES))
        with np.lib.npyio.NpzFile(io.BytesIO(content)) as arrays:
            yield arrays
    except KeyError as error:
        raise BrokenFile(f"an array is missing: {error.args[0]}") from None
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
        *(ValueError, TypeError, OverflowError),  # From an array of another type or shape
    ) as error:
        raise BrokenFile(f"the NPZ data is damaged: {str(error).partition(chr(10))[0]}") from None


def has_format(path: Path, name: str) -> bool:
    """Whether this is one of our archives of that kind, in any version."""
    try:
        with opened(text_files.read_bytes(path)) as arrays:
            return str(arrays["format"]) == name
    except MocapError:
        return False


def _check(archive: zipfile.ZipFile, most_bytes: int) -> None:
    entries = archive.infolist()
    if sum(entry.file_size for entry in entries) > most_bytes:
        raise BrokenFile(f"unpacks to more than {most_bytes // limits.MB} MB")
    for entry in entries:
        # `zipfile` keeps to an entry's stated size only for the two methods that NumPy writes.
        is_plain = entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not (is_plain and entry.filename.endswith(".npy")):
            raise BrokenFile("this is a zip file, and not NumPy's; unpack it first")
        with archive.open(entry) as file:
            if np.lib.format.read_magic(file) == (1, 0):
                shape, _, kind = np.lib.format.read_array_header_1_0(file)
            else:
                shape, _, kind = np.lib.format.read_array_header_2_0(file)
        # Empty items take no room in a file, but they do in a list.
        if (
            math.prod(max(size, 1) for size in shape) * max(kind.itemsize, 1)
            > entry.file_size + 4096
        ):
            raise ValueError(f"{entry.filename!r} holds less than its header promises")
