"""Writes a take on a thread of its own, so that a slow disk holds up no subscription."""

import contextlib
import shutil
import threading
import time
from pathlib import Path

from mocap_core import skeletons_cdr
from mocap_core.errors import MocapError
from mocap_core.frames import is_audience
from mocap_core.takes import TakeWriter
from mocap_core.takes.metadata import Topic

FLUSH_S = 0.25
"""With the time that a flush takes, this is what a killed recorder loses."""
CHECKPOINT_S = 1.0
MAX_WAITING_BYTES = 128 * 2**20
"""15 s of 100 avatars at 60 Hz. Beyond it new messages are dropped, and counted."""
KEEP_FREE_BYTES = 100 * 2**20
"""Or a twentieth of a small disk. The rest of the show has its cast and its score to save."""
MAX_PERFORMERS = 256


def free_bytes(path: Path) -> int:
    """On the disk where `path` is, or would be."""
    return _usage(path)[0]


def _usage(path: Path) -> tuple[int, int]:
    for folder in (path, *path.absolute().parents):
        with contextlib.suppress(OSError):
            total, _, free = shutil.disk_usage(folder)
            return free, total
    return 0, 0


def _require_room(folder: Path) -> None:
    free, total = _usage(folder)
    if free < min(KEEP_FREE_BYTES, total // 20):
        raise MocapError(f"the disk is full: {free / 1e6:.1f} MB are left for {folder}")


class Spool:
    def __init__(self, folder: Path, world: str, bodies_topic: str) -> None:
        _require_room(folder)
        self._writer = TakeWriter(folder, world)
        self.folder, self._bodies_topic = folder, bodies_topic
        self.problem = ""
        """Why it stopped by itself."""
        self.dropped = 0
        self._began_s = 0.0
        self._labels = skeletons_cdr.Reader()
        self._waiting: list[tuple[Topic, int, bytes]] = []
        self._waiting_bytes = 0
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="spool")
        self._thread.start()

    @property
    def seconds(self) -> float:
        """Since the first message."""
        return time.monotonic() - self._began_s if self._began_s else 0.0

    @property
    def size(self) -> int:
        return self._writer.size

    def put(self, topic: Topic, data: bytes) -> None:
        with self._lock:
            self._began_s = self._began_s or time.monotonic()
            if self._waiting_bytes > MAX_WAITING_BYTES:
                self.dropped += 1
            else:
                self._waiting.append((topic, time.time_ns(), data))
                self._waiting_bytes += len(data)

    def close(self) -> int:
        """Writes what is waiting, and returns the number of messages in the take."""
        self._closing.set()
        self._thread.join()
        return self._writer.count

    def _run(self) -> None:
        try:
            self._write_until_closed()
        except MocapError as error:
            self.problem = str(error)
        finally:
            try:
                self._writer.close()
            except MocapError as error:
                self.problem = self.problem or str(error)

    def _write_until_closed(self) -> None:
        checked_s = 0.0
        while not self._closing.wait(FLUSH_S):
            self._write_waiting()
            if time.monotonic() - checked_s >= CHECKPOINT_S:
                checked_s = time.monotonic()
                self._writer.checkpoint()
            _require_room(self.folder)
        self._write_waiting()

    def _write_waiting(self) -> None:
        with self._lock:
            waiting, self._waiting, self._waiting_bytes = self._waiting, [], 0
        performers = self._writer.performers
        for topic, time_ns, data in waiting:
            self._writer.add(topic, time_ns, data)
            if topic.name == self._bodies_topic and len(performers) < MAX_PERFORMERS:
                with contextlib.suppress(ValueError):
                    origin, (_, _, names), _ = self._labels.decode(data)
                    if not is_audience(origin.source):
                        performers.update(dict.fromkeys(names))
        self._writer.flush()
