"""The `replayer` node."""

from functools import partial
from pathlib import Path

from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node
from std_srvs.srv import Trigger

from mocap_core.errors import MocapError
from mocap_core.ros import qos, topics
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.node import declare_settings, run_node
from mocap_core.ros.services import answer
from mocap_msgs.msg import Replay
from mocap_msgs.srv import ControlReplay, StartReplay
from mocap_stage.takes.ros.player import Player, checked_speed
from mocap_stage.takes.settings import ReplayerSettings, ReplaySettings, takes_folder
from mocap_stage.takes.shelf import Shelf

REPORT_PERIOD_S = 1.0


class ReplayerNode(Node):
    def __init__(self) -> None:
        super().__init__("replayer")
        self._log = Node.get_logger(self)
        settings = declare_settings(self, ReplayerSettings)
        self._shelf = Shelf(takes_folder(settings.folder, self.get_namespace()))
        self._player: Player | None = None
        self._warnings: list[str] = []
        self._facts = self.create_publisher(Replay, topics.REPLAY, qos.FACT_WRITER)
        self._diagnostics = DiagnosticsPublisher(self)
        self._waker = self.create_guard_condition(self._follow)
        self.create_service(StartReplay, "~/start", partial(answer, self._on_start))
        self.create_service(ControlReplay, "~/control", partial(answer, self._on_control))
        self.create_service(Trigger, "~/stop", partial(answer, self._on_stop))
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(REPORT_PERIOD_S, self._tick, clock=steady)
        if settings.take:
            self._start(settings.take, settings, show_is_starting=True)
        else:
            self._publish()

    def destroy_node(self) -> None:
        if self._player:
            self._player.close()
        Node.destroy_node(self)

    def _start(self, path: Path, settings: ReplaySettings, **options: bool) -> str:
        # A take that is refused leaves the one that is playing alone.
        player = Player(self, path, settings, self._waker.trigger, **options)
        if self._player:
            self._player.close()
        self._player, self._warnings = player, []
        player.start()
        self._publish()
        done = f"replaying {path.name} ({player.mode}, {player.take.duration:.1f} s)"
        self._log.info(done)
        return done

    def _on_start(self, request: StartReplay.Request) -> str:
        speed = checked_speed(request.speed or 1.0)
        settings = ReplaySettings(mode=request.mode, speed=speed, loop=request.loop)
        return self._start(self._shelf.find(request.take), settings, paused=request.paused)

    def _on_control(self, request: ControlReplay.Request) -> str:
        player = self._playing()
        speed = checked_speed(request.speed) if request.speed else None
        seek = request.position if request.seek else None
        player.control(request.paused, request.loop, speed, seek)
        self._publish()
        return f"{'paused at' if request.paused else 'playing from'} {player.position:.1f} s"

    def _on_stop(self, _request: Trigger.Request) -> str:
        return self._stop(self._playing())

    def _playing(self) -> Player:
        if not self._player:
            raise MocapError("nothing is being replayed")
        return self._player

    def _stop(self, player: Player) -> str:
        self._player = None
        player.close()
        self._publish()
        return f"stopped {player.take.path.name}"

    def _follow(self) -> None:
        if not (player := self._player):
            return
        for warning in list(player.take.warnings):
            self._warn(warning)
        try:
            player.check_surroundings()
        except MocapError as error:
            self._warn(f"{self._stop(player)}: {error}")
            return
        if player.finished:
            self._stop(player)
        else:
            self._publish()

    def _warn(self, warning: str) -> None:
        if warning not in self._warnings:
            self._warnings.append(warning)
            self._log.warning(warning)

    def _tick(self) -> None:
        self._follow()
        player, warning = self._player, "; ".join(self._warnings)
        doing = f"replaying {player.take.path.name}" if player else "idle"
        values = {"mode": player.mode, "position": round(player.position, 1)} if player else {}
        self._diagnostics.publish(not warning, warning or doing, values)

    def _publish(self) -> None:
        fact = Replay()
        if player := self._player:
            transport = player.transport
            fact = Replay(
                take=player.take.path.name,
                mode=player.mode,
                position=player.position,
                duration=player.take.duration,
                speed=transport.speed,
                paused=transport.paused,
                loop=transport.loop,
            )
        fact.header.stamp = self.get_clock().now().to_msg()
        self._facts.publish(fact)


def main() -> None:
    run_node(ReplayerNode)
