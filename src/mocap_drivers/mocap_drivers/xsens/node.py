"""The `xsens` node."""

import threading

from mocap_core.ros.node import run_node
from mocap_drivers.ros.listener import listen
from mocap_drivers.ros.source import SourceNode
from mocap_drivers.udp import Listener
from mocap_drivers.xsens.decoder import Decoder
from mocap_drivers.xsens.protocol import QUATERNION_OPTION
from mocap_drivers.xsens.settings import XsensSettings

ADVICE = (
    "in MVN's Network Streamer, turn on a UDP destination with this port, "
    f"and enable {QUATERNION_OPTION}"
)


class XsensNode(SourceNode[XsensSettings]):
    def __init__(self) -> None:
        super().__init__("xsens", XsensSettings)

    def work(self, stop: threading.Event) -> None:
        with Listener(self.settings.host, self.settings.port) as port:
            listen(self, port, Decoder(self.source).decode, ADVICE, stop)


def main() -> None:
    run_node(XsensNode, XsensNode.work)
