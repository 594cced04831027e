"""One port's bytes and arrival times in, stamped readings out."""

from collections.abc import Callable

from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, REWIND_NS
from mocap_drivers.capture import Capture, ImuReading
from mocap_drivers.decoding.device_clock import DeviceClock
from mocap_drivers.imu.framing import Reader, Sample
from mocap_drivers.imu.witmotion import WitMotion, WitMotionBle
from mocap_drivers.imu.xbus import Xbus
from mocap_drivers.udp import BadPacket

READERS: dict[str, Callable[[], Reader]] = {
    "witmotion": WitMotion,
    "witmotion_ble": WitMotionBle,
    "xbus": Xbus,
}
PROOF = 3
"""Frames back to back that show which protocol a port speaks. Noise can pass for one."""

_TICK_NS = 100_000
_MOST_REPEATS = 8
"""More samples than this in a row that are not new come from a sensor that has restarted."""
_FASTEST_NS = NANOSECONDS // 2000
"""The interval of an MTi at its fastest. A counter that rises faster has leapt by itself."""
_SLOWEST_NS = NANOSECONDS // 10
"""The interval of a WitMotion as it leaves the factory."""


class Decoder:
    def __init__(self, sensor: str, protocol: str = "auto") -> None:
        self._sensor = sensor
        self._readers = {
            name: reader() for name, reader in READERS.items() if protocol in (name, "auto")
        }
        self._timeline = _Timeline()
        self._skipped: int | None = None
        self._doubted = False

    def decode(self, data: bytes, arrival_ns: int) -> Capture:
        capture, samples = Capture(packets=bool(data)), []
        if not (reader_and_frames := self._frames(data)):
            return capture
        reader, frames = reader_and_frames
        for frame in frames:
            try:
                samples += reader.read(frame)
            except BadPacket as problem:
                capture.problems.append(BadPacket(f"{self._sensor}: {problem}"))
        if frames:
            capture.packets = len(frames)
            # A port opens in the middle of a frame, which is nobody's fault.
            if self._skipped is not None and (noise := reader.framer.skipped - self._skipped):
                capture.problems.append(BadPacket(f"{self._sensor}: skipped {noise} noisy bytes"))
            self._skipped = reader.framer.skipped
        for sample, stamp_ns in self._timeline.stamped(samples, arrival_ns, capture):
            motion = sample.orientation, sample.angular_velocity, sample.acceleration
            if any(part is not None for part in motion):
                capture.readings.append(ImuReading(self._sensor, stamp_ns, *motion))
            if sample.doubted and not self._doubted:
                self._doubted = True
                doubt = "flags its orientation as not valid, as while its filter settles"
                capture.problems.append(MocapError(f"{self._sensor} {doubt}; it is used anyway"))
        return capture

    def _frames(self, data: bytes) -> tuple[Reader, list[bytes]] | None:
        """Every protocol is tried until one has proved itself."""
        for name, reader in self._readers.items():
            frames = reader.framer.frames(data)
            if len(self._readers) == 1 or reader.framer.streak >= PROOF:
                self._readers = {name: reader}
                return reader, frames
        return None


class _Timeline:
    """Capture times from the sensor's clock, or from arrivals where it has none."""

    def __init__(self) -> None:
        self._clock = DeviceClock()
        self._counter: int | None = None
        self._ticks: int | None = None
        self._device_ns = self._arrival_ns = self._stamp_ns = self._repeats = 0

    def stamped(
        self, samples: list[Sample], arrival_ns: int, capture: Capture
    ) -> list[tuple[Sample, int]]:
        """Those that are new, at rising times. It counts in `capture` those that are missing."""
        if not samples:
            return []
        waited_ns = arrival_ns - self._arrival_ns
        if waited_ns < -REWIND_NS:
            self._restart()
            self._stamp_ns = 0
        fresh = [
            (sample, self._device_ns)
            for sample in samples
            if self._advance(sample, max(waited_ns, 0), capture)
        ]
        self._arrival_ns = arrival_ns
        if not fresh:
            return []
        # Samples that were read together were still taken one after another.
        interval_ns = min(max(waited_ns, 0) // len(fresh), _SLOWEST_NS)
        newest_ns = self._clock.capture_ns(self._device_ns, arrival_ns)
        stamped = []
        for row, (sample, device_ns) in enumerate(fresh, start=1):
            if sample.ticks is None:
                stamp_ns = arrival_ns - (len(fresh) - row) * interval_ns
            else:
                stamp_ns = newest_ns - (self._device_ns - device_ns)
            self._stamp_ns = max(stamp_ns, self._stamp_ns + 1)
            stamped.append((sample, self._stamp_ns))
        return stamped

    def _advance(self, sample: Sample, waited_ns: int, capture: Capture) -> bool:
        count = _step(self._counter, sample.counter, 16)
        ticks = _step(self._ticks, sample.ticks, 32)
        step_ns = (ticks or 0) * _TICK_NS
        is_old = any(step is not None and step <= 0 for step in (count, ticks))
        if is_old and abs(step_ns) < REWIND_NS and self._repeats < _MOST_REPEATS:
            self._repeats += 1
            return False
        if is_old or step_ns > waited_ns + REWIND_NS:
            self._restart()
        else:
            self._device_ns += step_ns
            if count and count * _FASTEST_NS <= max(step_ns, waited_ns):
                capture.lost += count - 1
        self._repeats = 0
        self._counter = self._counter if sample.counter is None else sample.counter
        self._ticks = self._ticks if sample.ticks is None else sample.ticks
        return True

    def _restart(self) -> None:
        self._clock.reset()
        self._counter = self._ticks = None


def _step(last: int | None, now: int | None, bits: int) -> int | None:
    """The short way from one value of a wrapping counter to another."""
    if last is None or now is None:
        return None
    half = 1 << (bits - 1)
    return (now - last + half) % (2 * half) - half
