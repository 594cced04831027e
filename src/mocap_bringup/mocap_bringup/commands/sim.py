"""`mocap sim`: recordings, sent in a device's own protocol. It needs no ROS."""

import argparse
import math
import sys
import time
from collections.abc import Iterable
from pathlib import Path

from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_drivers.udp import Sender
from mocap_drivers.xsens import protocol, simulator
from mocap_drivers.xsens.settings import XsensSettings

CATCH_UP_S = 1.0
"""Any later than this, as after Ctrl-Z, the stream carries on from where it stopped."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    devices = parser.add_subparsers(dest="device", metavar="DEVICE", required=True)
    about = "Xsens MVN's network streamer, with a character for each recording"
    xsens = devices.add_parser("xsens", help=about, description=about)
    add = xsens.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a motion file")
    add("--host", default=XsensSettings.host, help="where to send (default %(default)s)")
    add("--port", type=int, default=XsensSettings.port, help="UDP port (default %(default)s)")
    add("--loop", action="store_true", help="start again when the longest recording ends")
    add("--seconds", type=float, default=math.inf, metavar="N", help="stop after this long")
    add("--rate", type=float, default=60.0, metavar="HZ", help="samples a second (default 60)")
    add(
        "--type",
        choices=list(protocol.ITEMS),
        default=protocol.QUATERNION,
        help="01 for Euler angles, or 02 for quaternions (the default)",
    )
    add("--split", action="store_true", help="send each pose as three datagrams")


def run(arguments: argparse.Namespace) -> int:
    for option, low, high in (("port", 1, 65535), ("rate", 1, protocol.SAMPLE_RATE)):
        if not low <= (value := getattr(arguments, option)) <= high:
            raise MocapError(f"--{option} must be from {low} to {high}, not {value:g}")
    if not arguments.seconds > 0:
        raise MocapError(f"--seconds must be more than 0, not {arguments.seconds:g}")
    motions = [motion for file in arguments.files for motion in read_motions(file)]
    samples = simulator.simulate(
        motions,
        rate=arguments.rate,
        loop=arguments.loop,
        kind=arguments.type,
        split=arguments.split,
    )
    with Sender(arguments.host, arguments.port) as sender:
        names = ", ".join(motion.performer for motion in motions)
        print(f"sending {names} to UDP port {arguments.port} of {arguments.host}", file=sys.stderr)
        _send(samples, sender, arguments.seconds)
    return 0


def _send(samples: Iterable[tuple[float, list[bytes]]], sender: Sender, seconds: float) -> None:
    start_s = time.monotonic()
    for at_s, datagrams in samples:
        if at_s >= seconds:
            return
        wait_s = start_s + at_s - time.monotonic()
        if wait_s < -CATCH_UP_S:
            start_s -= wait_s
        time.sleep(max(wait_s, 0))
        for datagram in datagrams:
            sender.put(datagram)
