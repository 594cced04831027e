"""Reading users' files, packed with xz or not, and replacing them safely."""

import io
import json
import lzma
import os
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mocap_core import limits
from mocap_core.errors import BrokenFile, MocapError, naming

_XZ_MAGIC = b"\xfd7zXZ\x00"


def read_text(path: Path, most_bytes: int = limits.DOCUMENT_BYTES) -> str:
    """The file's text, with every line ending in "\\n". Errors name the file."""
    content = read_bytes(path, most_bytes)
    with naming(path):
        return decode(content)


def read_bytes(path: Path, most_bytes: int = limits.RECORDING_BYTES) -> bytes:
    """The file's content, unpacked if it is xz."""
    try:
        with path.open("rb") as file, naming(path):
            return _content(file, most_bytes)
    except (lzma.LZMAError, EOFError):
        raise MocapError(f"{path}: the xz data is damaged or cut short") from None
    except OSError as error:
        raise cannot_read(path, error) from None


def _content(file: io.BufferedReader, most_bytes: int) -> bytes:
    size, content = os.fstat(file.fileno()).st_size, io.BytesIO()
    amount = (
        f"{most_bytes // limits.MB} MB" if most_bytes >= limits.MB else f"{most_bytes >> 10} kB"
    )
    too_large = BrokenFile(f"holds more than {amount}, the limit for such a file")
    if size > most_bytes:
        raise too_large
    packed = file.peek(len(_XZ_MAGIC)).startswith(_XZ_MAGIC)
    with lzma.LZMAFile(file) if packed else file as source:
        while block := source.read(limits.MB):
            content.write(block)
            if content.tell() > most_bytes:
                raise too_large
            if packed and content.tell() > (most := limits.unpacked_bytes(size)):
                raise BrokenFile(f"unpacks to more than {most // limits.MB} MB; unpack it yourself")
    return content.getvalue()


def decode(content: bytes) -> str:
    """Text from UTF-8, UTF-16 or UTF-32. Nothing in a file tells one code page from another."""
    try:
        text = io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content)).read()
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        raise BrokenFile("not Unicode text; if it is text, save it as UTF-8", line) from None
    # DOS programs end a file with Ctrl-Z, and a recorder that crashes can leave zeros.
    text = text.rstrip("\x1a\0")
    if "\0" in text:
        raise BrokenFile("not a text file")
    return text


def cannot_read(path: Path, error: OSError) -> MocapError:
    """With a hint if the path would have worked on Windows or macOS."""
    cause = error.strerror or str(error)
    if isinstance(error, FileNotFoundError):
        missing = next((each for each in (path, *path.parents) if each.parent.exists()), path)
        with suppress(OSError):
            for other in missing.parent.iterdir():
                if other.name != missing.name and _folded(other.name) == _folded(missing.name):
                    cause += (
                        f"; {other.name!r} differs only in letter case or how accents are coded"
                    )
    return MocapError(f"cannot read {path}: {cause}")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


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
