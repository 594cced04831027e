"""A recording of a Kinect, played in time."""

import time

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, REWIND_NS
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.kinect.decoder import Decoder
from mocap_drivers.kinect.recordings import read_tape
from mocap_drivers.kinect.settings import KinectSettings
from mocap_drivers.playback import CATCH_UP_NS
from mocap_drivers.player import PAUSED, POLL_S


class Replay(Device):
    """Hands a recording's frames to the decoder, each at its time."""

    def __init__(self, settings: KinectSettings, now_ns: Clock) -> None:
        assert settings.file
        tape = read_tape(settings.file)
        self.where, self.plays_once = settings.file.name, not settings.loop
        self._frames, self._period_ns, self._now_ns = tape.frames, tape.period_ns, now_ns
        self._problems = [MocapError(f"{self.where}: {warning}") for warning in tape.warnings]
        name = settings.performer or tape.name
        self._decoder = Decoder(settings.name, name, native=settings.native, tilt=settings.tilt)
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
