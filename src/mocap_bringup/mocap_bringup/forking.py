"""Starting Python programs as copies of a `mocap_bringup.template` process.

Imports are most of a node's start, and of its memory. A copy has them already.
"""

import asyncio
import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from mocap_bringup.children import Child, Start, adopt_orphans, execute, signal_group, tied_to_us


@dataclass
class _Copy:
    pid: int
    stdout: asyncio.StreamReader
    returncode: int | None = None

    async def wait(self) -> int:
        """It polls, so call it once the output has ended."""
        while self.returncode is None:
            ended, status = os.waitpid(self.pid, os.WNOHANG)
            if ended:
                self.returncode = os.waitstatus_to_exitcode(status)
            else:
                await asyncio.sleep(0.01)
        return self.returncode


@contextlib.contextmanager
def forking(modules: Sequence[str], environment: Mapping[str, str]) -> Iterator[Start]:
    """Gives what starts `python SCRIPT ...` or `python -m MODULE ...` with `modules` imported.

    Once the template has failed or been killed, or a start has been cancelled, programs start in
    the ordinary, slower way.
    """
    if not adopt_orphans(True):
        yield partial(execute, environment)
        return
    requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    requests.setblocking(False)
    with theirs:
        template = subprocess.Popen(
            [sys.executable, "-m", "mocap_bringup.template", *modules],
            env=environment,
            stdin=theirs.fileno(),
            # A module that cannot be imported will say so again, in the node that needs it.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            **tied_to_us(),
        )

    async def start(command: Sequence[str]) -> Child:
        asked = asyncio.ensure_future(_copy(requests, command[1:]))
        try:
            return await asyncio.shield(asked) or await execute(environment, command)
        except asyncio.CancelledError:
            template.kill()  # Or we would wait for its imports. It may have made the copy already.
            if copy := await asked:
                signal_group(copy.pid, signal.SIGKILL)
                await copy.wait()
            raise

    with requests, template:
        try:
            yield start
        finally:
            template.kill()
            adopt_orphans(False)


async def _copy(requests: socket.socket, arguments: Sequence[str]) -> _Copy | None:
    ours, theirs = os.pipe()
    with contextlib.suppress(OSError):  # Then nobody has the pipe, and it ends at once
        socket.send_fds(requests, [json.dumps(arguments).encode()], [theirs])
    os.close(theirs)
    output = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(output), os.fdopen(ours, "rb")
    )
    pid = await output.readline()
    return _Copy(int(pid), output) if pid else None
