"""The `stage` node, the only publisher of `skeletons`."""

import dataclasses
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.frames import BodyFrame
from mocap_core.ros import qos, state, topics
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.events import EventPublisher
from mocap_core.ros.messages import from_time, to_header
from mocap_core.ros.node import declare_settings, run_node
from mocap_core.ros.services import answer
from mocap_core.user_folders import state_folder
from mocap_msgs.msg import Cast, Company, Event, Rig
from mocap_msgs.srv import Named, SetRole
from mocap_stage.casting import saved
from mocap_stage.casting.part import Now
from mocap_stage.casting.recordings import Recordings
from mocap_stage.company import WINDOW_S
from mocap_stage.names import tidy
from mocap_stage.ros import messages
from mocap_stage.roster import LONGEST_STEP_S, AwakeClock
from mocap_stage.settings import IDLE, Role, StageSettings
from mocap_stage.stage import Extra, Stage, Status
from mocap_stage.takes.settings import takes_folder

STAND_IN_RATE_HZ = 60


class StageNode(Node):
    def __init__(self) -> None:
        super().__init__("stage")
        self._log = Node.get_logger(self)
        given = declare_settings(self, StageSettings)
        takes = takes_folder(given.takes, self.get_namespace())
        self._settings = dataclasses.replace(given, takes=takes)
        self._declared = self._settings.roles()
        world = state_folder() / "casts" / self.get_namespace().strip("/")
        self._file = self._settings.cast_file or world / "cast.json"
        roles = saved.load(self._file, self._declared)
        self._saver, self._unsaved = ThreadPoolExecutor(1, "save"), ""
        if self._file.exists():  # With what the show file has changed since
            self._saver.submit(self._save, roles)
        self._recordings = Recordings(self._settings.recording)
        self._recordings.prepare(roles.values())
        self._awake = AwakeClock(time.monotonic())
        self._stage = Stage(roles, self._recordings.motion_of, self._now())
        self._revision = 0
        self._problems: list[str] = []
        self._ticked_s = self._report_due_s = 0.0
        self._changed = False

        self._cast = self.create_publisher(Cast, topics.CAST, qos.FACT_WRITER)
        self._company = self.create_publisher(Company, topics.COMPANY, qos.FACT_WRITER)
        self._cues = self.create_publisher(Event, topics.CUES, qos.EVENTS)
        self._events = EventPublisher(self)
        self._diagnostics = DiagnosticsPublisher(self)
        self._bodies = state.skeleton_publisher(self, topics.SKELETONS)
        self.create_publisher(Rig, topics.RIG, qos.FACT_WRITER).publish(
            Rig(name=rig.NAME, joints=rig.JOINTS, parents=rig.PARENTS)
        )
        self._publish([], self._now().ros_ns)

        self.create_subscription(Event, topics.RECENTRES, self._on_recentre, qos.EVENTS)
        state.subscribe_skeletons(self, topics.SOURCE_SKELETONS, partial(self._pass_on, False))
        state.subscribe_skeletons(self, topics.INFERRED_SKELETONS, partial(self._pass_on, True))
        hands = partial(self._follow, state.hand_publisher(self, topics.HANDS))
        faces = partial(self._follow, state.face_publisher(self, topics.FACES))
        state.subscribe_hands(self, topics.SOURCE_HANDS, hands)
        state.subscribe_faces(self, topics.SOURCE_FACES, faces)
        self.create_service(SetRole, "~/set_role", partial(answer, self._set_role))
        self.create_service(Named, "~/remove_role", partial(answer, self._remove_role))
        self.create_service(Named, "~/cue", partial(answer, self._cue))
        # Steady, so that performers still leave when a bag ends and takes its clock with it.
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = self.create_timer(LONGEST_STEP_S / 2, self._tick, clock=steady)

    def _now(self) -> Now:
        return Now(self._awake.at(time.monotonic()), self.get_clock().now().nanoseconds)

    def _pass_on(self, inferred: bool, frames: list[BodyFrame]) -> None:
        now = self._now()
        for frame in frames:
            if frame.rig == rig.NAME:
                self._publish(self._stage.admit(frame, inferred, now), frame.origin.stamp_ns)
            else:
                self._log.warning(
                    f"ignoring source {frame.origin.source!r}: "
                    f"its rig is {frame.rig!r}, not {rig.NAME!r}",
                    throttle_duration_sec=state.WARNING_PERIOD_S,
                )
        # On an overloaded machine a backlog of frames can keep the timer from its turn.
        if now.awake_s - self._ticked_s >= LONGEST_STEP_S:
            self._tick()

    def _follow(self, publish: Callable[[Extra], None], frames: list[Extra]) -> None:
        now = self._now()
        for frame in frames:
            for staged in self._stage.follow(frame, now):
                publish(staged)

    def _on_recentre(self, event: Event) -> None:
        try:
            self._stage.recentring.ask(from_time(event.header.stamp), event.details)
        except MocapError as error:
            self._log.warning(str(error), throttle_duration_sec=state.WARNING_PERIOD_S)

    def _tick(self) -> None:
        now = self._now()
        self._ticked_s = now.awake_s
        frames = self._stage.stand_in(now)
        self._publish(frames, now.ros_ns)
        # Each wake of the executor costs more than a frame, so it is fast only when it must be.
        period_s = 1 / STAND_IN_RATE_HZ if frames else LONGEST_STEP_S / 2
        self._timer.timer_period_ns = round(period_s * 1e9)
        if self._changed or now.awake_s >= self._report_due_s:
            self._report(now)

    def _publish(self, frames: list[BodyFrame], stamp_ns: int) -> None:
        """The cast goes first, since the gateway learns from it who may see these bodies."""
        if self._revision != self._stage.cast.revision:
            self._revision, self._changed = self._stage.cast.revision, True
            roles = [messages.to_role(role) for role in self._stage.cast.published()]
            cues = list(self._settings.cues)
            self._cast.publish(Cast(header=to_header(stamp_ns), roles=roles, cues=cues))
        for change in self._stage.take_changes():
            self._events.publish(change.kind, stamp_ns, change.performer, change.details)
            self._changed = True
        for frame in frames:
            self._bodies(frame)

    def _report(self, now: Now) -> None:
        statuses = self._stage.company(now)
        performers = [messages.to_status(status, now.awake_s) for status in statuses]
        self._company.publish(Company(header=to_header(now.ros_ns), performers=performers))
        self._changed = False
        if now.awake_s >= self._report_due_s:
            self._report_due_s = now.awake_s + WINDOW_S
            self._diagnose(statuses)

    def _diagnose(self, statuses: list[Status]) -> None:
        problems = [*filter(None, [self._unsaved]), *self._recordings.problems()]
        for problem in set(problems) - set(self._problems):
            self._log.warning(problem)
        self._problems = problems
        missed = [
            f"{each.role}'s performer is missing"
            for each in statuses
            if each.role and each.state in ("lost", "understudy")
            if each.key[0] or each.stream.given_name  # Else nobody is meant to play it
        ]
        states = Counter(each.state for each in statuses)
        values = {"roles": len(self._stage.cast.parts), **states}
        warnings = "; ".join([*problems, *missed])
        self._diagnostics.publish(not warnings, warnings or f"{states['live']} live", values)

    def _set_role(self, request: SetRole.Request) -> str:
        role = messages.from_role(request.role)
        known = {"", IDLE, *(each.understudy for each in self._roles().values())}
        if role.understudy not in known:
            self._settings.recording(role.understudy)
        return self._recast(self._stage.set_role(role, request.replaces, self._now()))

    def _remove_role(self, request: Named.Request) -> str:
        return self._recast(self._stage.remove_role(request.name))

    def _roles(self) -> dict[str, Role]:
        return {key: part.role for key, part in self._stage.cast.parts.items()}

    def _recast(self, done: str) -> str:
        self._publish([], self._now().ros_ns)
        self._recordings.prepare(self._roles().values())
        self._saver.submit(self._save, self._roles())
        return done

    def _save(self, roles: dict[str, Role]) -> None:
        try:
            saved.save(self._file, roles, self._declared)
        except MocapError as error:
            self._unsaved = f"the cast will not survive a restart: {error}"
        else:
            self._unsaved = ""

    def _cue(self, request: Named.Request) -> str:
        if not (name := tidy(request.name)):
            raise MocapError("a cue needs a name")
        self._cues.publish(self._events.publish("cue", self._now().ros_ns, "", {"name": name}))
        return f"fired {name}"


def main() -> None:
    run_node(StageNode)
