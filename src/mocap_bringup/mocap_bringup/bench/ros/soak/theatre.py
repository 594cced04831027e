"""The processes of a soak: a show under `mocap run`, and whatever stands beside it."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import psutil

from mocap_bringup.bench.checks import Check, at_most
from mocap_bringup.bench.processes import program
from mocap_bringup.bench.ros.soak.probe import VIZ_RATE
from mocap_bringup.bench.ros.soak.witness import SHOOTER
from mocap_bringup.bench.soak_plan import PATIENCE_S
from mocap_bringup.bench.stand import free_port
from mocap_bringup.children import tied_to_us
from mocap_core.errors import MocapError

MOCAP = (sys.executable, "-m", "mocap_bringup")
SHOT = {"type": "scripted", "act": "shoot", "name": SHOOTER}
GAME = {"type": "basketball", "assist": 1, "players": [SHOOTER]}
SUIT_RATE = 30
END_WITHIN_S = 10


class Theatre(contextlib.ExitStack):
    """Logs, takes and saved state all go in `folder`."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        folder.mkdir(parents=True)
        self.folder, self.takes = folder, folder / "takes"
        self.port, self.edge_port = free_port(), free_port()
        self._programs: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, command: Sequence[object]) -> None:
        private = dict.fromkeys(("XDG_STATE_HOME", "ROS_LOG_DIR"), str(self.folder / "state"))
        with (self.folder / f"{name}.log").open("ab") as log:
            self._programs[name] = started = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env=os.environ | private,
                **tied_to_us(),
            )
        self.callback(_end, started)

    def start_show(self, gateway: dict[str, Any] | None = None, **keys: object) -> None:
        file = self.folder / "show.yaml"
        keys["gateway"] = {"port": self.port, **(gateway or {})}
        file.write_text(json.dumps(keys, indent=2))
        self.start("show", [*MOCAP, "run", file])

    def start_full_show(self, clip: Path, parts: Collection[str], vmc_port: int) -> None:
        """It is recorded, and has an edge. A simulated suit goes on sending whatever happens."""
        nats_port, suit_port = free_port(), free_udp_port()
        nats = f"nats://127.0.0.1:{nats_port}"
        self.start("nats", [program("nats-server"), "-a", "127.0.0.1", "-p", nats_port])
        self.start("edge", [*MOCAP, "edge", "--nats", nats, "--port", self.edge_port])
        if "suit" in parts:
            sim = ["sim", "xsens", clip, "--loop", "--port", suit_port, "--rate", SUIT_RATE]
            self.start("sim", [*MOCAP, *sim])
        suit = {"type": "xsens", "name": "suit", "port": suit_port}
        of_shooter = {"performers": [SHOOTER], "rate": VIZ_RATE}
        vmc = {"type": "vmc", "performer": SHOOTER, "port": vmc_port, "rate": VIZ_RATE}
        self.start_show(
            gateway={"nats": nats},
            sources=[source for source in (SHOT, suit) if source["name"] in parts],
            games=[GAME],
            props=[{"name": "gem", "spin": 60}],
            record={"folder": str(self.takes), "start": True},
            viz=[{"type": kind, **of_shooter} for kind in ("markers", "tf") if kind in parts],
            outputs=[vmc] * ("vmc_out" in parts),
            **({"gestures": {"file": "gestures.json"}} if "gestures" in parts else {}),
        )

    def processes(self) -> dict[str, psutil.Process]:
        """What we started by name, and the show's nodes by theirs."""
        found = {
            name: psutil.Process(started.pid)
            for name, started in self._programs.items()
            if started.poll() is None
        }
        if "show" not in found:
            last = (self.folder / "show.log").read_text(errors="replace").strip().split("\n")[-1]
            raise MocapError(f"the show has ended: {last}")
        for child in found["show"].children():
            with contextlib.suppress(psutil.NoSuchProcess):
                if named := re.search(r"__node:=(\w+)", " ".join(child.cmdline())):
                    found[named[1]] = child
        return found

    def wait_for(self, lacking: Callable[[], list[str]], when: str) -> str:
        """Until nothing is lacking. Returns what came last."""
        deadline, last = time.monotonic() + PATIENCE_S, ""
        while missing := lacking():
            last = ", ".join(missing)
            if time.monotonic() > deadline or self._programs["show"].poll() is not None:
                self.processes()
                raise MocapError(f"{PATIENCE_S:g} s {when}, no sign of: {last}")
            time.sleep(0.02)
        return last

    def restart(self, name: str) -> None:
        """As a service manager would. `mocap run` restarts its own nodes."""
        if started := self._programs.get(name):
            started.wait()
            assert isinstance(started.args, list)
            self.start(name, started.args)

    def checks(self, scenario: str, killed: int = 0) -> Iterator[Check]:
        logs = "".join(log.read_text(errors="replace") for log in self.folder.glob("*.log"))
        frozen = logs.count("] Timeout (")  # As the watchdog begins its report
        ended = logs.count("; restarting in") - killed - frozen
        yield at_most(f"{scenario}: nodes that froze, and were restarted", frozen, 0)
        yield at_most(f"{scenario}: nodes that ended by themselves", ended, 0)
        yield at_most(f"{scenario}: tracebacks in the logs", logs.count("Traceback"), 0)


def free_udp_port() -> int:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _end(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(END_WITHIN_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
