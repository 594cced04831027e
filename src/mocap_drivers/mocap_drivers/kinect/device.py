"""A Kinect's runtime, or a recording of one."""

import time
from typing import Any

import numpy as np

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, REWIND_NS
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.kinect import packages, sdk, stand_in
from mocap_drivers.kinect.decoder import Decoder
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.kinect.recordings import read_tape
from mocap_drivers.kinect.settings import KinectSettings
from mocap_drivers.playback import CATCH_UP_NS
from mocap_drivers.player import PAUSED, POLL_S

SENSOR_POLL_S = 0.004
"""The packages offer nothing to wait on."""
SAVED_VERSION = 1
NOBODY = "it sees nobody: stand facing it, 1.5 to 4 m away, with head and shoulders in view"
NO_FRAMES = (
    "check its power, that it has a USB 3 port to itself, that Windows lets apps use the "
    "microphone and camera, and that Kinect Configuration Verifier passes"
)


def open_device(settings: KinectSettings, now_ns: Clock) -> Device:
    if settings.file:
        return Replay(settings, now_ns)
    if settings.runtime == "sensor":
        return Sensor(packages.open_sensor(), settings, now_ns, "the Kinect", NO_FRAMES)
    packages.restore_old_names()
    runtime = stand_in.PyKinectRuntime(sdk.BODY_FRAMES, settings.sim_port)
    where = f"the simulated Kinect on UDP port {settings.sim_port}"
    return Sensor(runtime, settings, now_ns, where, "start mocap sim kinect FILE on this machine")


def _decoder(settings: KinectSettings, name: str = "") -> Decoder:
    name = settings.performer or name
    return Decoder(settings.name, name, native=settings.native, tilt=settings.tilt)


class Sensor(Device):
    start_s = 8.0  # A guess, for the sensor to light up and find a body

    def __init__(
        self, runtime: Any, settings: KinectSettings, now_ns: Clock, where: str, advice: str
    ) -> None:
        self._runtime, self._now_ns, self.where, self._advice = runtime, now_ns, where, advice
        self._decoder = _decoder(settings)
        self._last_slot: object = None

    def read(self, timeout_s: float) -> Capture:
        deadline_s = time.monotonic() + timeout_s
        while True:
            # In pykinect2 0.1.0, `has_new_body_frame` sticks and a frame has no time. But in
            # every version, the copies of one frame share their body objects.
            frame = self._runtime.get_last_body_frame()
            if frame is not None and frame.bodies[0] is not self._last_slot:
                self._last_slot = frame.bodies[0]
                return self._decoder.decode(sdk.copy_frame(frame), self._now_ns())
            if time.monotonic() >= deadline_s:
                return Capture()
            time.sleep(SENSOR_POLL_S)

    def explain_silence(self, heard: bool) -> str:
        if heard:
            return f"{self.where} works, but {NOBODY}"
        return f"no frames come from {self.where}: {self._advice}"

    def calibrate(self, pose: str) -> Any:
        """The guess at the floor is saved, since the rest of a calibration builds on it."""
        self._decoder.measure_again()
        floor = self._decoder.guessed_floor
        return floor and {"version": SAVED_VERSION, "floor": floor.plane.tolist()}

    def restore(self, saved: Any) -> None:
        self._decoder.guessed_floor = None if saved is None else _saved_floor(saved)

    def close(self) -> None:
        self._runtime.close()


def _saved_floor(saved: Any) -> Floor:
    try:
        if saved["version"] > SAVED_VERSION:
            raise MocapError("the Kinect was calibrated by a newer version")
        if floor := Floor.from_plane(np.array(saved["floor"], float).reshape(4)):
            return floor
    except (LookupError, OverflowError, TypeError, ValueError):
        pass
    raise MocapError("the Kinect's saved floor is damaged")


class Replay(Device):
    """Hands a recording's frames to the decoder, each at its time."""

    def __init__(self, settings: KinectSettings, now_ns: Clock) -> None:
        assert settings.file
        tape = read_tape(settings.file)
        self.where, self.plays_once = settings.file.name, not settings.loop
        self._frames, self._period_ns, self._now_ns = tape.frames, tape.period_ns, now_ns
        self._problems = [MocapError(f"{self.where}: {warning}") for warning in tape.warnings]
        self._decoder = _decoder(settings, tape.name)
        self._decoder.survey(tape.frames)
        self._index = self._start_ns = 0
        self._read_ns: int | None = None

    def read(self, timeout_s: float) -> Capture:
        now_ns = self._now_ns()
        # Simulated time reads zero until the first message on /clock.
        if self.finished or not now_ns:
            time.sleep(timeout_s if self.finished else POLL_S)
            return Capture()
        frame = self._frames[self._index]
        due_ns = self._due_ns(frame.time_ns or 0, now_ns)
        if due_ns > now_ns:
            time.sleep(min((due_ns - now_ns) / NANOSECONDS, POLL_S, timeout_s))
            return Capture()
        capture = self._decoder.decode(frame, due_ns)
        capture.problems, self._problems = capture.problems + self._problems, []
        self._index = (self._index + 1) % len(self._frames)
        if not self._index:
            self.finished = self.plays_once
            self._start_ns += self._period_ns
            self._decoder.restart()
        return capture

    def explain_silence(self, heard: bool) -> str:
        if heard:
            return f"nobody is in this part of {self.where}"
        return f"{self.where} {PAUSED}"

    def _due_ns(self, offset_ns: int, now_ns: int) -> int:
        """If the clock has jumped either way, the recording carries on from where it was."""
        last_ns, self._read_ns = self._read_ns, now_ns
        late = now_ns > self._start_ns + offset_ns + CATCH_UP_NS
        if last_ns is None or now_ns < last_ns - REWIND_NS or late:
            self._start_ns = now_ns - offset_ns
            self._decoder.restart()
        return self._start_ns + offset_ns
