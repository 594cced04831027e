"""A Kinect's runtime, polled for frames."""

import time
from typing import Any

import numpy as np

from mocap_core.errors import MocapError
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.kinect import sdk
from mocap_drivers.kinect.decoder import Decoder
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.kinect.settings import KinectSettings

SENSOR_POLL_S = 0.004
"""The packages offer nothing to wait on."""
SAVED_VERSION = 1
NOBODY = "it sees nobody: stand facing it, 1.5 to 4 m away, with head and shoulders in view"


class Sensor(Device):
    start_s = 8.0  # A guess, for the sensor to light up and find a body

    def __init__(
        self, runtime: Any, settings: KinectSettings, now_ns: Clock, where: str, advice: str
    ) -> None:
        self._runtime, self._now_ns, self.where, self._advice = runtime, now_ns, where, advice
        self._decoder = Decoder(
            settings.name, settings.performer, native=settings.native, tilt=settings.tilt
        )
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
