"""Two hosts and a cable between them, as network namespaces that need no privileges.

Neither has any other interface, so nothing can leave them. Each has its own `/dev/shm`.
"""

import contextlib
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any

from mocap_bringup.bench.checks import Check
from mocap_bringup.bench.processes import program
from mocap_bringup.children import ending_with
from mocap_core.errors import MocapError

_OWN_MEMORY = "mount -t tmpfs tmpfs /dev/shm"
_RULES = """
flush ruleset
table ip cable {{
    chain in {{
        # Ahead of reassembly, so that each fragment takes its own chance, as on a real line.
        type filter hook prerouting priority -450
        iifname cable numgen random mod 100 <= {last} drop
    }}
}}
"""


def obstacle() -> str:
    """Why this machine cannot make the hosts; empty if it can."""
    try:
        link = f"{program('ip')} link add cable type veth peer name other"
        _run(_new_host(f"{link} && {program('nft')} -f -"), _RULES.format(last=9))
    except MocapError as error:
        return str(error)
    return ""


def on_near_host(measure: Callable[..., Iterator[Check]], *arguments: object) -> Iterator[Check]:
    """Runs `measure` in a process that is alone in a new host, and gives it the `Cable` first."""
    serve = f"from {__name__} import serve; serve()"
    command = _new_host('exec "$0" -c "$1"', sys.executable, serve)
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        preexec_fn=ending_with(os.getpid()),
    ) as near:
        assert near.stdin and near.stdout
        pickle.dump((measure, arguments), near.stdin)
        near.stdin.close()
        with contextlib.suppress(EOFError):
            while isinstance(news := pickle.load(near.stdout), Check):
                yield news
            raise news
    if near.returncode:
        raise MocapError("the benchmark's process on the near host died")


def serve() -> None:
    def tell(news: object) -> None:
        pickle.dump(news, sys.stdout.buffer)
        sys.stdout.flush()

    measure, arguments = pickle.load(sys.stdin.buffer)
    try:
        with contextlib.suppress(KeyboardInterrupt), contextlib.closing(Cable()) as cable:
            for check in measure(cable, *arguments):
                tell(check)
    except MocapError as error:
        tell(MocapError(str(error)))


class Cable:
    """Makes the far host, and joins it to ours."""

    def __init__(self) -> None:
        ip = program("ip")
        hold = [program("unshare"), "--net", "--mount", "sh", "-c", f"{_OWN_MEMORY} && echo && cat"]
        self._holder = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout
        self._holder.stdout.readline()
        far = str(self._holder.pid)
        self.far = [program("nsenter"), "--target", far, "--net", "--mount"]
        """Goes before a command that is to run there."""
        _run([ip, "link", "add", "cable", "type", "veth", "peer", "name", "cable", "netns", far])
        for number, host in enumerate(([], self.far), 1):
            steps = (
                f"address add 192.0.2.{number}/24 dev cable",
                "link set cable up",
                "link set lo up",
            )
            _run([*host, ip, "-batch", "-"], "\n".join([*steps, "route add default dev cable\n"]))

    def lose(self, percent: int) -> None:
        """Of the packets each way, at random. A hundred is a partition."""
        for host in ([], self.far):
            _run([*host, program("nft"), "-f", "-"], _RULES.format(last=percent - 1))

    def close(self) -> None:
        self._holder.communicate()


def _new_host(script: str, *arguments: str) -> list[str]:
    unshare = [program("unshare"), "--user", "--map-root-user", "--net", "--mount"]
    return [*unshare, "sh", "-c", f"{_OWN_MEMORY} && {script}", *arguments]


def _run(command: list[Any], text: str = "") -> None:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = done.stderr.strip().partition("\n")[0]
        raise MocapError(f"cannot set up a network namespace: {cause}")
