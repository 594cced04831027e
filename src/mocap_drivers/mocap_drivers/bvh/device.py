"""A motion file, played at its own rate."""

import dataclasses

from mocap_core.errors import MocapError, unknown
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_drivers.bvh.settings import BvhSettings
from mocap_drivers.device import Clock, Device
from mocap_drivers.playback import Playback
from mocap_drivers.player import Player


def open_device(settings: BvhSettings, now_ns: Clock) -> Device:
    motions = _choose(read_motions(settings.file, settings), settings.performer)
    playback = Playback(
        settings.name, motions, speed=settings.speed, loop=settings.loop, sync=settings.sync
    )
    return Player(playback, now_ns, settings.file.name)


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
