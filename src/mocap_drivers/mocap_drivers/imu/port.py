"""One sensor's serial port, kept open by a thread of its own.

A thread, because Windows cannot wait on several ports at once, and because opening a Bluetooth port
whose sensor is off takes seconds, which must not hold up the others.
"""

import errno
import itertools
import math
import os
import threading
import time
from collections.abc import Callable

import serial

from mocap_core import rig
from mocap_core.errors import MocapError
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock
from mocap_drivers.imu import witmotion, xbus
from mocap_drivers.imu.decoder import Decoder
from mocap_drivers.imu.settings import ImuSettings

BAUDS = (115200, 9600, 921600, 460800, 230400, 57600, 38400, 19200)
"""The factory's speeds first."""

RETRY_S = 0.25
LISTEN_S = 1.0
"""Bytes that make no sense for this long are at another speed, or from another sensor."""
SILENCE_S = 2.0
REPLY_S, ATTEMPTS = 0.5, 3
COMMAND_GAP_S = 0.1
"""A WitMotion does not answer, and drops a command that follows another at once."""

_READ_S = 0.05
_CAUSES = {
    errno.ENOENT: "there is no such port",
    errno.EACCES: "permission denied; add this user to the dialout group",
    errno.EBUSY: "another program has it open",
    errno.EAGAIN: "another program has it open",
}


class SensorPort(threading.Thread):
    def __init__(
        self, sensor: str, settings: ImuSettings, now_ns: Clock, deliver: Callable[[Capture], None]
    ) -> None:
        super().__init__(name=f"imu {sensor}", daemon=True)
        self.sensor, self.path = sensor, settings.sensors[sensor]
        self._settings, self._now_ns, self._deliver = settings, now_ns, deliver
        self._bauds = itertools.cycle([settings.baud] if settings.baud else BAUDS)
        self._baud = next(self._bauds)
        self._to_configure = settings.configure
        self._has_worked = False
        self.stopping = threading.Event()
        self.trouble = ""
        """Why the port is not open, or why its bytes are of no use."""

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                with self._open() as port:
                    if self._to_configure:
                        self._configure(port)
                    self._listen(port)
            except MocapError as error:
                self._report(str(error))
            except OSError:
                self._report(f"{self.path} has gone; it is read again once it is back")
            except Exception as error:  # pyserial lets errors of termios and ctypes through
                self._report(f"cannot use {self.path}: {error!r}")
            self.stopping.wait(RETRY_S)

    def _open(self) -> serial.Serial:
        try:
            return serial.Serial(
                self.path, self._baud, timeout=_READ_S, write_timeout=REPLY_S, exclusive=True
            )
        except (OSError, ValueError) as error:
            number = getattr(error, "errno", None)
            cause = _CAUSES.get(number, os.strerror(number)) if number else error
            raise MocapError(f"cannot open {self.path}: {cause}") from None

    def _listen(self, port: serial.Serial) -> None:
        decoder, senseless_s = Decoder(self.sensor, self._settings.protocol), math.inf
        heard_s = time.monotonic()
        while not self.stopping.is_set():
            data, now_s = port.read(1), time.monotonic()
            if not data:
                if now_s - heard_s > SILENCE_S:
                    self._report(f"{self.path} is open, but silent")
                continue
            heard_s = now_s
            capture = decoder.decode(data + port.read(port.in_waiting), self._now_ns())
            senseless_s = math.inf if capture.readings else min(senseless_s, now_s)
            if capture.readings:
                capture.problems += self._recover()
            elif now_s - senseless_s > LISTEN_S:
                self._report(
                    f"bytes come from {self.path}, but no samples: check baud and protocol"
                )
                port.baudrate = self._baud = next(self._bauds)
                decoder, senseless_s = Decoder(self.sensor, self._settings.protocol), math.inf
            self._deliver(capture)

    def _recover(self) -> list[MocapError]:
        is_back = self._has_worked and self.trouble
        self.trouble, self._has_worked = "", True
        if is_back and self.sensor in rig.JOINTS and not self._settings.compass:
            advice = "if it lost power its heading has restarted, so calibrate again"
            return [MocapError(f"{self.sensor} is back; {advice}")]
        return []

    def _configure(self, port: serial.Serial) -> None:
        """Once a run, since a sensor stores it."""
        if self._settings.protocol == "witmotion":
            for command in witmotion.configuration(self._baud):
                port.write(command)
                self.stopping.wait(COMMAND_GAP_S)
        else:
            enter, outputs, leave = xbus.configuration(self._baud)
            self._ask(port, enter)
            try:
                self._ask(port, outputs)
            except MocapError as refusal:  # It can still send what it sent before
                self._report(str(refusal))
            self._ask(port, leave)
        self._to_configure = False

    def _ask(self, port: serial.Serial, request: bytes) -> None:
        for _ in range(ATTEMPTS):
            port.write(request)
            framer, deadline_s = xbus.framer(), time.monotonic() + REPLY_S
            while time.monotonic() < deadline_s and not self.stopping.is_set():
                for frame in framer.frames(port.read(port.in_waiting or 1)):
                    if frame[2] == request[2] + 1:
                        return
                    if frame[2] == xbus.ERROR:
                        code = xbus.payload(frame)[:1].hex()
                        raise MocapError(f"it refuses to be configured, with Xbus error 0x{code}")
        raise MocapError(f"nothing on {self.path} answers Xbus at {self._baud} baud")

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            self.trouble = trouble
            self._deliver(Capture(problems=[MocapError(f"{self.sensor}: {trouble}")]))
