"""The `scripted` node."""

import threading

from mocap_core import rig
from mocap_core.ros.node import run_node
from mocap_drivers.playback import Playback
from mocap_drivers.ros.player import play
from mocap_drivers.ros.source import SourceNode
from mocap_drivers.scripted.acts import perform, scale_of
from mocap_drivers.scripted.settings import ScriptedSettings


class ScriptedNode(SourceNode[ScriptedSettings]):
    def __init__(self) -> None:
        super().__init__("scripted", ScriptedSettings)
        self._playback = Playback(
            self.source,
            [perform(self.settings, self.settings.performer or self.source)],
            loop=True,
            sync=True,
            seamless=True,
            heights=[rig.REST_HEAD_HEIGHT * scale_of(self.settings)],
        )

    def work(self, stop: threading.Event) -> None:
        play(self, self._playback, stop)


def main() -> None:
    run_node(ScriptedNode, ScriptedNode.work)
