"""Opens a take, or any rosbag2 bag: a folder, or one of its storage files."""

import contextlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

import zstandard
from mcap.writer import MCAP0_MAGIC

from mocap_core import limits, text_files
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.takes import metadata, sqlite_file
from mocap_core.takes.mcap_file import McapFile
from mocap_core.takes.metadata import Entry
from mocap_core.takes.sqlite_file import SqliteFile
from mocap_core.takes.unpacking import ZSTD_MAGIC, Unreadable, unpack

SKELETONS_TYPE = "mocap_msgs/msg/Skeletons"

_SUFFIXES = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd")
_MOST_WARNINGS = 100
_BODY_TOPICS = ("sources/skeletons", "inferred/skeletons", "native/skeletons")


def is_take(path: Path) -> bool:
    try:
        if path.is_dir():
            return bool(_storage_files(path)) or (path / metadata.FILE_NAME).is_file()
        # A pipe can be read only once.
        return path.is_file() and (
            path.name == metadata.FILE_NAME
            or _magic(path).startswith((MCAP0_MAGIC, sqlite_file.MAGIC, ZSTD_MAGIC))
        )
    except OSError:
        return False


class Take(contextlib.ExitStack):
    """Streams from the disk, and never changes it. Damage is read around, and put in `warnings`."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path.parent if path.name == metadata.FILE_NAME else path
        self.warnings: list[str] = []
        with contextlib.ExitStack() as unless_opened:
            unless_opened.callback(self.close)
            try:
                self._files, world = self._open()
            except OSError as error:
                raise text_files.cannot_read(path, error) from None
            unless_opened.pop_all()
        self.types = {topic: type for file in self._files for topic, type in file.types.items()}
        """Of each topic that has messages, by its full name."""
        self.start_ns = self._files[0].start_ns
        self.end_ns = max(file.end_ns for file in self._files)
        self._skeletons = sorted(name for name in self.types if self.types[name] == SKELETONS_TYPE)
        self.world = self._guess_world() if world is None else world

    @property
    def duration(self) -> float:
        return (self.end_ns - self.start_ns) / NANOSECONDS

    def topic(self, relative: str) -> str:
        """The full name that a topic of the world has here."""
        return f"/{self.world}/{relative}" if self.world else f"/{relative}"

    def staged(self, relative: str) -> str | None:
        """The topic with what the stage published, or else with what its sources did."""
        choices = [self.topic(folder + relative) for folder in ("", "inferred/", "sources/")]
        return next((name for name in choices if name in self.types), None)

    def bodies_topic(self) -> str:
        topic = self.staged("skeletons")
        if topic in self._skeletons or self._skeletons:
            return topic if topic and topic in self._skeletons else self._skeletons[0]
        raise self.lacks(f"has no bodies: none of its topics is a {SKELETONS_TYPE}")

    def read(self, topics: Collection[str], from_ns: int = 0) -> Iterator[Entry]:
        """In the order in which they were received."""
        for file in self._files:
            for entry in file.read(topics, from_ns):
                if not entry.data.startswith(ZSTD_MAGIC):
                    yield entry
                    continue
                try:  # rosbag2's `--compression-mode message`
                    data = unpack("zstd", entry.data)
                except (Unreadable, ValueError) as error:
                    cause = error if isinstance(error, Unreadable) else "it is damaged"
                    self.warn(f"a message on {entry.topic} is left out: {cause}")
                else:
                    yield entry._replace(data=data)

    def warn(self, warning: str) -> None:
        if len(self.warnings) < _MOST_WARNINGS and warning not in self.warnings:
            self.warnings.append(warning)

    def lacks(self, what: str) -> MocapError:
        """With the first warning, which is likely to be the cause."""
        return MocapError("; ".join([f"{self.path} {what}", *self.warnings[:1]]))

    def _open(self) -> tuple[list[McapFile | SqliteFile], str | None]:
        about, paths = metadata.About(), [self.path]
        if self.path.is_dir():
            about, paths = metadata.read_about(self.path), _storage_files(self.path)
            if not paths:
                raise MocapError(f"{self.path} is not a take: it has no .mcap or .db3 file")
            if len(paths) < len(about.files):
                self.warn(f"only {len(paths)} of its {len(about.files)} files are there")
        files, failures = [], []
        for path in paths:
            try:
                files.append(self._open_file(path))
            except MocapError as error:
                failures.append(error)
                self.warn(str(error))
        files = sorted((file for file in files if file.types), key=lambda file: file.start_ns)
        if not files:
            raise failures[0] if failures else self.lacks("holds no messages")
        inner = metadata.parse_about(files[0].metadata, self.path)
        return files, inner.world if about.world is None else about.world

    def _open_file(self, path: Path) -> McapFile | SqliteFile:
        stored = self._unpack(path) if _magic(path).startswith(ZSTD_MAGIC) else path
        magic = _magic(stored)
        if not magic.startswith((MCAP0_MAGIC, sqlite_file.MAGIC)):
            raise MocapError(f"{path} is {'neither MCAP nor SQLite' if magic else 'empty'}")
        file = (McapFile if magic.startswith(MCAP0_MAGIC) else SqliteFile)(stored, self.warn)
        self.callback(file.close)
        return file

    def _unpack(self, path: Path) -> Path:
        """Undoes rosbag2's `--compression-mode file`, which leaves no way to seek."""
        unpacked = Path(self.enter_context(tempfile.TemporaryDirectory()), path.stem)
        most = limits.unpacked_bytes(path.stat().st_size)
        with path.open("rb") as packed, unpacked.open("wb") as target:
            source = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            try:
                while block := source.read1(limits.MB):
                    if target.tell() + target.write(block) > most:
                        raise MocapError(
                            f"{path}: unpacks to more than {most // limits.MB} MB; "
                            "unpack it yourself"
                        )
            except zstandard.ZstdError:
                self.warn(f"{path.name} is damaged; it is read as far as it goes")
        return unpacked

    def _guess_world(self) -> str:
        """The namespace of the bodies; `mocap` if that is one of several."""
        worlds = []
        for name in self._skeletons:
            own = next((each for each in _BODY_TOPICS if name.endswith(f"/{each}")), None)
            worlds.append((name.removesuffix(own) if own else name.rpartition("/")[0]).strip("/"))
        return "mocap" if "mocap" in worlds or not worlds else worlds[0]


def _storage_files(folder: Path) -> list[Path]:
    """Not from `metadata.yaml`, which a killed recorder may have left stale, or never written."""
    files = {
        path
        for path in folder.iterdir()
        if path.name.lower().endswith(_SUFFIXES) and not path.name.startswith("._")
    }
    # `ros2 bag play` leaves an unpacked copy beside a compressed file.
    return sorted(path for path in files if path.is_file() and path.with_suffix("") not in files)


def _magic(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(sqlite_file.MAGIC))
