"""The `recorder` node."""

import contextlib
import json
from functools import partial
from pathlib import Path

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS
from mocap_core.ros import qos, topics
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.messages import to_time
from mocap_core.ros.node import declare_settings, run_node
from mocap_core.ros.services import answer
from mocap_core.text_files import read_text, replacing
from mocap_msgs.msg import Cast, Recording, TakeInfo
from mocap_msgs.srv import Named, Rename
from mocap_stage.takes.ros.tap import Tap
from mocap_stage.takes.settings import RecorderSettings, takes_folder
from mocap_stage.takes.shelf import MAX_NAME_BYTES, Shelf, Stored
from mocap_stage.takes.spool import free_bytes

REPORT_PERIOD_S = 1.0
STATE_VERSION = 1


class RecorderNode(Node):
    def __init__(self) -> None:
        super().__init__("recorder")
        self._log = Node.get_logger(self)
        self._settings = declare_settings(self, RecorderSettings)
        self._shelf = Shelf(takes_folder(self._settings.folder, self.get_namespace()))
        self._tap: Tap | None = None
        self._problem = ""
        self._listed: list[Stored] = []
        self._cast = Cast()
        self.create_subscription(Cast, topics.CAST, self._on_cast, qos.FACT_READER)
        self._facts = self.create_publisher(Recording, topics.RECORDING, qos.FACT_WRITER)
        self._diagnostics = DiagnosticsPublisher(self)
        self.create_service(Named, "~/start", partial(answer, self._on_start))
        self.create_service(Trigger, "~/stop", partial(answer, self._on_stop))
        self.create_service(Rename, "~/rename", partial(answer, self._on_rename))
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(REPORT_PERIOD_S, self._tick, clock=steady)
        try:
            self._start_if_due()
        except MocapError as error:
            self._fail(f"not recording: {error}")
        self._publish()

    def destroy_node(self) -> None:
        if self._tap:
            self._close(self._tap)
        Node.destroy_node(self)

    def _start_if_due(self) -> None:
        interrupted = self._recall()
        if interrupted:
            # Short enough to be numbered.
            stem = interrupted.encode()[: MAX_NAME_BYTES - 8].decode(errors="ignore")
            self._start(self._shelf.unused(stem))
            self._remember(interrupted)
        elif interrupted is None and self._settings.start:
            self._start("")

    def _start(self, name: str) -> Path:
        path = self._shelf.place_for(name)
        self._tap, self._problem = Tap(self, path, self._settings.topics), ""
        self._remember(path.name)
        self._log.info(f"recording to {path}")
        return path

    def _close(self, tap: Tap) -> str:
        self._tap, seconds = None, tap.spool.seconds
        tap.close()
        done = f"recorded {tap.spool.folder.name}: {seconds:.1f} s, {tap.spool.size / 1e6:.1f} MB"
        if tap.spool.problem:
            self._fail(f"the recording has stopped: {tap.spool.problem}")
        else:
            self._log.info(done)
        return done

    def _fail(self, problem: str) -> None:
        self._problem = problem
        self._log.warning(problem)
        self._remember("")

    def _on_cast(self, cast: Cast) -> None:
        self._cast = cast

    def _on_start(self, request: Named.Request) -> str:
        if self._tap:
            raise MocapError(f"already recording {self._tap.spool.folder.name!r}")
        path = self._start(request.name)
        self._publish()
        return f"recording {path.name}"

    def _on_stop(self, _request: Trigger.Request) -> str:
        if not self._tap:
            raise MocapError("nothing is being recorded")
        done = self._close(self._tap)
        self._remember("")
        self._publish()
        if self._problem:
            raise MocapError(self._problem)
        return done

    def _on_rename(self, request: Rename.Request) -> str:
        if self._tap and self._tap.spool.folder.name == request.name.strip():
            raise MocapError(f"{request.name!r} is being recorded; stop it first")
        for role in self._cast.roles:
            # The stage would not miss it until its next start, perhaps on the night.
            if role.understudy and Path(role.understudy).name == request.name.strip():
                raise MocapError(f"{request.name!r} is {role.name}'s understudy; change that first")
        path = self._shelf.rename(request.name, request.new_name)
        self._publish()
        return f"renamed {request.name} to {path.name}"

    def _tick(self) -> None:
        if self._tap or self._shelf.takes() != self._listed:
            if self._tap and self._tap.spool.problem:
                self._close(self._tap)
            self._publish()
        tap, warnings = self._tap, [self._problem]
        values: dict[str, object] = {"free_mb": free_bytes(self._shelf.folder) // 10**6}
        if tap:
            values |= {"mb": round(tap.spool.size / 1e6, 1), "dropped": tap.spool.dropped}
            warnings += [f"nobody publishes {topic}" for topic in tap.unheard]
            if tap.spool.dropped:
                warnings.append(f"the disk is too slow: {tap.spool.dropped} messages were dropped")
        warning = "; ".join(filter(None, warnings))
        doing = f"recording {tap.spool.folder.name}" if tap else "idle"
        self._diagnostics.publish(not warning, warning or doing, values)

    def _publish(self) -> None:
        spool = self._tap.spool if self._tap else None
        self._listed = self._shelf.takes()
        fact = Recording(
            free_bytes=free_bytes(self._shelf.folder),
            problem=self._problem,
            takes=[_info(each) for each in self._listed if not spool or each.path != spool.folder],
        )
        if spool:
            fact.take, fact.seconds, fact.bytes = spool.folder.name, spool.seconds, spool.size
        fact.header.stamp = self.get_clock().now().to_msg()
        self._facts.publish(fact)

    def _remember(self, take: str) -> None:
        if self._settings.state_file:
            with contextlib.suppress(MocapError), replacing(self._settings.state_file) as file:
                file.write(json.dumps({"version": STATE_VERSION, "take": take}).encode())

    def _recall(self) -> str | None:
        """The take that was being recorded, which may be none; None at the show's start."""
        file = self._settings.state_file
        if not file or not file.exists():
            return None
        try:
            state = json.loads(read_text(file))
            if state["version"] > STATE_VERSION:
                raise MocapError(f"{file} is from a later version")
            return str(state["take"])
        except (ValueError, TypeError, KeyError):
            return None


def _info(stored: Stored) -> TakeInfo:
    about = stored.about
    return TakeInfo(
        name=stored.path.name,
        path=str(stored.path),
        started=to_time(about.start_ns if 0 <= about.start_ns < 2**31 * NANOSECONDS else 0),
        duration=about.duration_ns / NANOSECONDS,
        bytes=stored.size,
        performers=about.performers,
    )


def main() -> None:
    run_node(RecorderNode)
