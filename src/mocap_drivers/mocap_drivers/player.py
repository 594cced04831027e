"""A recording as a device."""

import time

from mocap_core.frames import NANOSECONDS
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.playback import Playback

POLL_S = 0.02
"""The longest sleep, since simulated time can run at any speed."""
PAUSED = "is paused: it has a gap here, or use_sim_time is on and /clock stands"


class Player(Device):
    """With `trackers`, the motions hold only a few points, and their bodies are to be inferred."""

    def __init__(
        self, playback: Playback, now_ns: Clock, where: str, trackers: bool = False
    ) -> None:
        self._playback, self._now_ns, self._trackers = playback, now_ns, trackers
        self.where, self.plays_once = where, not playback.loops

    def read(self, timeout_s: float) -> Capture:
        playback, now_ns = self._playback, self._now_ns()
        # Simulated time reads zero until the first message on /clock.
        if playback.finished or not now_ns:
            time.sleep(timeout_s if playback.finished else POLL_S)
            return Capture()
        time.sleep(max(min((playback.next_ns - now_ns) / NANOSECONDS, POLL_S, timeout_s), 0))
        frames = playback.due(self._now_ns())
        self.finished = playback.finished
        capture = Capture(packets=len(frames))
        (capture.trackers if self._trackers else capture.bodies).extend(frames)
        return capture

    def explain_silence(self, heard: bool) -> str:
        return f"{self.where} {PAUSED}"
