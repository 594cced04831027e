"""The `bvh` node."""

import dataclasses
import threading

from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.ros.node import run_node
from mocap_drivers.bvh.settings import BvhSettings
from mocap_drivers.playback import Playback
from mocap_drivers.ros.player import play, wait_for_subscribers
from mocap_drivers.ros.source import SourceNode


class BvhNode(SourceNode[BvhSettings]):
    def __init__(self) -> None:
        super().__init__("bvh", BvhSettings)
        settings = self.settings
        motions = _choose(read_motions(settings.file, settings), settings.performer)
        self._playback = Playback(
            self.source, motions, speed=settings.speed, loop=settings.loop, sync=settings.sync
        )

    def work(self, stop: threading.Event) -> None:
        if not self.settings.loop:
            wait_for_subscribers(self, stop)
        play(self, self._playback, stop)
        if self._playback.finished:
            self.log.info(f"{self.settings.file.name} has ended")
        # Exiting would have the node restarted, and the clip played again.
        while not stop.wait(0.1):
            pass


def _choose(motions: list[Motion], performer: str) -> list[Motion]:
    """`performer` names a file's only performer, or picks one of several."""
    if not performer:
        return motions
    if len(motions) == 1:
        return [dataclasses.replace(motions[0], performer=performer)]
    chosen = [motion for motion in motions if motion.performer == performer]
    if not chosen:
        raise MocapError(unknown("performer", performer, (each.performer for each in motions)))
    return chosen


def main() -> None:
    run_node(BvhNode, BvhNode.work)
