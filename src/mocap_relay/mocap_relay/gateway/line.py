"""How much voice and video one listener's line has room for.

Poses travel on another connection, but through the same bottleneck, and TCP alone would fill its
queue. So we time pings, and give way as soon as a queue stands: pictures first, then voices.
"""

import math
import struct
from collections import deque

PROBE_EVERY_S = 0.1
STALLED_AFTER_S = 0.4
BASE_WINDOW_S = 60.0
"""The quickest trip counts for one or two of these, so a new route is not taken for a queue."""
PICTURE_QUEUE_S = 0.01
VOICE_QUEUE_S = 0.03
"""The queue that each may cause. It must stand, or grow, for a few trips, as jitter does not."""
# Bytes a second
FIRST_PICTURE_RATE = 4000.0
PICTURE_RATE_STEP = 200.0
MOST_PICTURE_RATE = 150_000.0
TRIAL_PROBES = 4
"""When more speak than this line has ever carried, pictures wait for so many trips."""
LONGEST_DRAIN_S = 1.0
FIRST_PATIENCE_S, LONGEST_PATIENCE_S = 2.0, 30.0
_PROBE = struct.Struct("<d")


class Line:
    def __init__(self) -> None:
        self.most_voices: int | None = None
        """None while there is room for all."""
        self.picture_rate = FIRST_PICTURE_RATE
        self._probed, self._awaited = -math.inf, False
        self._queues = deque([0.0] * 3, maxlen=3)
        self._quickest, self._window_ends = [math.inf, math.inf], 0.0
        self._voices = self._most_ever = self._trial = 0
        self._draining_until = 0.0
        """After a cut, the queue that is left goes quickest with one voice alone."""
        self._credit, self._credited = 0.0, 0.0
        self._pictured = -math.inf
        self._short_of_pictures = self._ever_full = self._suspicious = False
        self._patience, self._changed, self._raised = FIRST_PATIENCE_S, 0.0, False

    def probe(self, now: float, every: float = PROBE_EVERY_S) -> bytes | None:
        """A ping's payload, if one is due."""
        if self._awaited or (now < self._probed + every and not self._suspicious):
            return None
        self._probed, self._awaited = now, True
        return _PROBE.pack(now)

    def unanswered_for(self, now: float) -> float:
        return now - self._probed if self._awaited else 0.0

    def is_stalled(self, now: float) -> bool:
        return self.unanswered_for(now) > min(*self._quickest, 1.0) + STALLED_AFTER_S

    def voices_to_send(self, speaking: int) -> int:
        self._voices = speaking
        if speaking > self._most_ever:
            self._most_ever, self._trial = speaking, TRIAL_PROBES
        if self._draining_until:
            return min(speaking, 1)
        return speaking if self.most_voices is None else min(speaking, self.most_voices)

    def takes_picture(self, size: int, now: float) -> bool:
        """Pictures are spaced out, since two at once would be a queue."""
        if self._trial:
            return False
        earned = (now - self._credited) * self.picture_rate
        self._credit, self._credited = min(self._credit + earned, 0.02 * self.picture_rate), now
        if self._credit <= 0:
            self._short_of_pictures = True
            return False
        self._credit -= size
        self._pictured = now
        return True

    def on_pong(self, payload: bytes, now: float, lag: float = 0.0) -> None:
        """`lag` is how much of the trip may be our own slowness, which fewer voices do not cure."""
        if not self._awaited or payload != _PROBE.pack(self._probed):
            return
        self._awaited, trip = False, now - self._probed
        self._trial = max(self._trial - 1, 0)
        if now > self._window_ends:
            self._quickest, self._window_ends = [self._quickest[1], trip], now + BASE_WINDOW_S
        self._quickest[1] = min(self._quickest[1], trip)
        self._queues.append(trip - min(self._quickest))
        first, second, last = (queue - lag for queue in self._queues)
        self._suspicious = last > PICTURE_QUEUE_S
        grows = PICTURE_QUEUE_S < first < second < last > VOICE_QUEUE_S
        if self._draining_until:
            if last < PICTURE_QUEUE_S or now > self._draining_until:
                self._draining_until = 0.0
            self._queues.extend([0.0] * 3)  # Only what follows can call for another cut
        elif grows or last >= min(first, second) > VOICE_QUEUE_S:
            self.picture_rate, self._ever_full = 0.0, True
            if self._probed > self._pictured + trip:  # So pictures are not the cause
                self._drop_voices(now)
        elif min(second, last) + lag > PICTURE_QUEUE_S:
            self.picture_rate, self._ever_full = self.picture_rate / 2, True
            if min(second, last) > PICTURE_QUEUE_S:  # Too full to try another voice
                self._changed = now
        elif self.most_voices is not None:
            self._try_another_voice(self.most_voices, now)
        elif self._short_of_pictures:
            step = PICTURE_RATE_STEP + self.picture_rate * (0.01 if self._ever_full else 0.1)
            self.picture_rate = min(self.picture_rate + step, MOST_PICTURE_RATE)
        self._short_of_pictures = False

    def _drop_voices(self, now: float) -> None:
        sent = self.voices_to_send(self._voices)
        self.most_voices = max(sent - 1 if self._raised else sent // 2, 1)
        if self._raised:  # That was one too many, so wait longer before trying again
            self._patience = min(4 * self._patience, LONGEST_PATIENCE_S)
        self._changed, self._raised, self._draining_until = now, False, now + LONGEST_DRAIN_S

    def _try_another_voice(self, most: int, now: float) -> None:
        if now < self._changed + self._patience:
            return
        if self._raised:  # The last one was taken well
            self._patience = max(self._patience / 2, FIRST_PATIENCE_S)
        self.most_voices = most + 1 if most < self._voices else None
        self._changed, self._raised = now, True
