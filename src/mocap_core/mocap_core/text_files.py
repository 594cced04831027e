"""Files as people really save them: compressed or not, in whichever encoding an editor chose."""

import codecs
import lzma
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from mocap_core.errors import MocapError

MAX_BYTES = 512 * 2**20
"""Over two hours of a 60-joint BVH at 120 Hz. It bounds what a small .xz can unpack to."""

_XZ_MAGIC = b"\xfd7zXZ\x00"
_BLOCK = 2**20
_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it goes first.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: Path) -> str:
    """The file's text, with every line ending in "\\n". Errors name the file."""
    return decode(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is xz."""
    try:
        with path.open("rb") as file, lzma.LZMAFile(file) as unpacked:
            packed = file.peek(len(_XZ_MAGIC)).startswith(_XZ_MAGIC)
            source = unpacked if packed else file
            blocks, size = [], 0
            while block := source.read(_BLOCK):
                blocks.append(block)
                size += len(block)
                if size > MAX_BYTES:
                    raise MocapError(f"{path}: holds more than {MAX_BYTES >> 20} MB; split it")
            return b"".join(blocks)
    except (lzma.LZMAError, EOFError):
        raise MocapError(f"{path}: the xz data is damaged or cut short") from None
    except OSError as error:
        raise MocapError(f"cannot read {path}: {error.strerror or error}") from None


def decode(content: bytes, path: Path) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252. `path` is for error messages."""
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            line = content[: error.start].decode(encoding, "replace").count("\n") + 1
            raise MocapError(f"{path}:{line}: the text is damaged ({error.reason})") from None
        text = content.decode("cp1252", "replace")
    # DOS programs end a file with Ctrl-Z, and a recorder that crashes can leave zeros.
    text = text.rstrip("\x1a\0")
    if "\0" in text:
        raise MocapError(f"{path}: not a text file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows itself by the zero in every other byte of its ASCII.
    even, odd = content[0:200:2], content[1:200:2]
    if odd.count(0) > len(odd) / 2 and 0 not in even:
        return "utf-16-le"
    if even.count(0) > len(even) / 2 and 0 not in odd:
        return "utf-16-be"
    return "utf-8"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A failure leaves `path` as it was."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if target.exists():
                    draft.chmod(target.stat().st_mode & 0o777)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise MocapError(f"cannot write {path}: {error.strerror or error}") from None
