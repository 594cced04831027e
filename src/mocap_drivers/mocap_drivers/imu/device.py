"""Sensors on serial ports, and the body that wears them."""

import difflib
import threading
import time
from collections import deque
from typing import Any

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.imu.port import BAUDS, LISTEN_S, SensorPort
from mocap_drivers.imu.settings import ImuSettings
from mocap_drivers.imu.suit import Suit

BACKLOG = 4096
"""Reads kept while nobody asks for them. Beyond it the oldest go."""
REMIND_S = 0.9
"""While the others work, a sensor that does not is named in each second's diagnostics."""


def open_device(settings: ImuSettings, now_ns: Clock) -> Device:
    return Sensors(settings, now_ns)


class Sensors(Device):
    def __init__(self, settings: ImuSettings, now_ns: Clock) -> None:
        offsets = rig.REST_OFFSETS * settings.height / rig.REST_STATURE
        if settings.skeleton:
            offsets = read_motions(settings.skeleton)[0].poses[0].offsets()
        self._suit = Suit(settings, offsets)
        self._waiting = deque([Capture(problems=_misspellings(settings))], maxlen=BACKLOG)
        self._arrived = threading.Event()
        self._remind_s = 0.0
        self._ports = [
            SensorPort(sensor, settings, now_ns, self._deliver) for sensor in settings.sensors
        ]
        self.start_s = (1 if settings.baud else len(BAUDS) + 1) * LISTEN_S
        self.where = ", ".join(settings.sensors.values())
        for port in self._ports:
            port.start()

    def read(self, timeout_s: float) -> Capture:
        self._arrived.wait(timeout_s)
        self._arrived.clear()
        capture = Capture()
        for _ in range(len(self._waiting)):
            capture.extend(self._waiting.popleft())
        capture.readings.sort(key=lambda reading: reading.stamp_ns)
        capture.extend(self._suit.follow(capture.readings))
        if capture.readings and time.monotonic() > self._remind_s:
            self._remind_s = time.monotonic() + REMIND_S
            capture.problems += map(MocapError, self._troubles()[:1])
        return capture

    def explain_silence(self, heard: bool) -> str:
        cause = next(iter(self._troubles()), f"no samples come from {self.where}")
        return (
            f"{cause}. Check power and cables; an Xsens that was left in its configuration mode "
            "needs `configure: true`"
        )

    def calibrate(self, pose: str) -> Any:
        return self._suit.calibrate(pose)

    def restore(self, saved: Any) -> None:
        self._suit.restore(saved)

    def close(self) -> None:
        for port in self._ports:
            port.stopping.set()
        for port in self._ports:
            port.join(1)

    def _troubles(self) -> list[str]:
        return [f"{port.sensor}: {port.trouble}" for port in self._ports if port.trouble]

    def _deliver(self, capture: Capture) -> None:
        self._waiting.append(capture)
        self._arrived.set()


def _misspellings(settings: ImuSettings) -> list[MocapError]:
    return [
        MocapError(f"{name!r} is no joint, so that sensor moves no bone; did you mean {joint!r}?")
        for name in settings.sensors
        if name not in rig.JOINTS
        for joint in difflib.get_close_matches(name.lower(), rig.JOINTS, n=1, cutoff=0.75)
    ]
