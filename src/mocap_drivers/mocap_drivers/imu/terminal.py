"""A pseudo-terminal that stands for a sensor's serial port. Not on Windows."""

import contextlib
import fcntl
import os
import select
import tty
from collections.abc import Iterator
from pathlib import Path

from mocap_core.errors import MocapError


@contextlib.contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other simulators from replacing the links in it."""
    with contextlib.ExitStack() as held:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            held.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MocapError(f"another simulator is using {folder}; give --folder") from None
        except OSError as error:
            raise MocapError(f"cannot use {folder}: {error.strerror}") from None
        yield


class Terminal:
    """Plugged in at `link` until it is closed."""

    def __init__(self, link: Path) -> None:
        self._link = link
        self.descriptor, far_end = os.openpty()
        try:
            tty.setraw(far_end)
            os.set_blocking(self.descriptor, False)
            self._name = os.ttyname(far_end)
            if link.is_symlink() and link.readlink().parent == Path(self._name).parent:
                link.unlink()  # A simulator that was killed left it
            link.symlink_to(self._name)
        except OSError as error:
            os.close(self.descriptor)
            raise MocapError(f"cannot make {link}: {error.strerror}") from None
        finally:
            os.close(far_end)

    @property
    def has_reader(self) -> bool:
        poll = select.poll()
        poll.register(self.descriptor, select.POLLHUP)
        return not poll.poll(0)

    def write(self, data: bytes) -> None:
        """As on a wire, what nobody takes is gone."""
        if self.has_reader:
            with contextlib.suppress(OSError):
                os.write(self.descriptor, data)

    def read(self) -> bytes:
        try:
            return os.read(self.descriptor, 4096)
        except OSError:
            return b""

    def close(self) -> None:
        self._link.unlink(missing_ok=True)
        os.close(self.descriptor)
