"""A headset that SteamVR tracks, whenever SteamVR is there."""

import time
from typing import Any

import openvr

from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.headset.decoder import Decoder
from mocap_drivers.headset.settings import HeadsetSettings
from mocap_drivers.headset.stand_in import StandIn
from mocap_drivers.headset.steamvr import Session, Unavailable

REFRESH_S = 1.0
"""How soon a new role, or a crash of SteamVR, is noticed."""


class LiveHeadset(Device):
    def __init__(self, settings: HeadsetSettings, now_ns: Clock) -> None:
        self._decoder, self._now_ns = Decoder(settings), now_ns
        self._interval_s = 1 / settings.rate
        self._stand_in, self.where = None, "SteamVR"
        if settings.runtime == "simulated":
            self._stand_in = StandIn(settings.sim_port)
            self.where = f"the simulated SteamVR on UDP port {settings.sim_port}"
        self._session: Session | None = None
        self._trouble = ""
        # On Windows before Python 3.13, `monotonic` ticks 64 times a second: slower than we sample.
        self._due_s = self._refresh_s = time.perf_counter()

    def read(self, timeout_s: float) -> Capture:
        wait_s = self._due_s - time.perf_counter()
        time.sleep(max(min(wait_s, timeout_s), 0))
        if wait_s > timeout_s:
            return Capture()
        now_s = time.perf_counter()
        self._due_s = max(self._due_s, now_s - self._interval_s / 2) + self._interval_s
        try:
            self._session = self._session or Session(self._stand_in or openvr)
            if now_s >= self._refresh_s:
                self._refresh_s = now_s + REFRESH_S
                self._session.refresh()
            sightings = self._session.sample()
        except Unavailable as trouble:
            self._end_session()
            self._due_s = now_s + trouble.retry_s
            is_new, self._trouble = str(trouble) != self._trouble, str(trouble)
            return Capture(problems=[trouble] if is_new else [])
        self._trouble = ""
        # With no prediction asked for, SteamVR gives the poses of the instant of the call.
        return self._decoder.decode(sightings, self._now_ns())

    def explain_silence(self, heard: bool) -> str:
        if self._stand_in and not self._session:
            return f"nothing comes to {self.where}: run `mocap sim headset FILE`"
        if self._trouble:
            return f"{self._trouble}; the driver connects once it runs on this machine"
        return "SteamVR tracks no headset or controller: wake them, and check the room's set-up"

    def calibrate(self, pose: str) -> Any:
        return self._decoder.calibrate(pose)

    def restore(self, saved: Any) -> None:
        self._decoder.restore(saved)

    def close(self) -> None:
        self._end_session()
        if self._stand_in:
            self._stand_in.close()

    def _end_session(self) -> None:
        if self._session:
            self._session.close()
            self._session = None
            self._decoder.restart()
