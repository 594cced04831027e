"""Reporting a node's health on `/diagnostics`."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock
from rclpy.clock_type import ClockType
from rclpy.node import Node

from mocap_core.ros import topics

Status: TypeAlias = tuple[bool, str, Mapping[str, object]]
"""Whether all is well, a few words, and figures."""


class DiagnosticsPublisher:
    def __init__(self, node: Node, hardware: str = "") -> None:
        self._node, self._hardware = node, hardware
        self._publisher = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)

    def publish(self, ok: bool, message: str, values: Mapping[str, object]) -> None:
        status = DiagnosticStatus(
            level=DiagnosticStatus.OK if ok else DiagnosticStatus.WARN,
            name=self._node.get_fully_qualified_name(),
            message=message,
            hardware_id=self._hardware,
            values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
        )
        report = DiagnosticArray(status=[status])
        report.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(report)


def report_each_second(node: Node, status: Callable[[], Status]) -> None:
    publisher, steady = DiagnosticsPublisher(node), Clock(clock_type=ClockType.STEADY_TIME)
    node.create_timer(1.0, lambda: publisher.publish(*status()), clock=steady)
