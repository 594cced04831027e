"""What is wrong in a running graph: endpoints that cannot meet, and nodes that say so."""

import itertools
import time
from collections.abc import Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible

from mocap_bringup.doctor import Finding, Level
from mocap_core.ros import topics

LISTEN_S = 2.5
"""Nodes report once a second."""


def running_nodes(node: Node) -> list[str]:
    names = (_path(space, name) for name, space in node.get_node_names_and_namespaces())
    return sorted(name for name in names if "/_" not in name)


def mismatches(node: Node) -> Iterator[Finding]:
    for topic, _ in node.get_topic_names_and_types():
        writers = node.get_publishers_info_by_topic(topic)
        readers = node.get_subscriptions_info_by_topic(topic)
        for writer, reader in itertools.product(writers, readers):
            if cause := _mismatch(writer, reader):
                deaf, speaker = (_path(e.node_namespace, e.node_name) for e in (reader, writer))
                yield Finding(Level.PROBLEM, topic, f"{deaf} gets nothing from {speaker}: {cause}")


def diagnostics(node: Node) -> Iterator[Finding]:
    latest: dict[str, Any] = {}

    def note(report: DiagnosticArray) -> None:
        latest.update({status.name: status for status in report.status})

    node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, note, 100)
    time.sleep(LISTEN_S)
    for name, status in sorted(latest.copy().items()):
        level = Level.OK if status.level == DiagnosticStatus.OK else Level.PROBLEM
        values = ", ".join(f"{each.key} {each.value}" for each in status.values)
        yield Finding(level, name, f"{status.message} ({values})" if values else status.message)


def _mismatch(writer: Any, reader: Any) -> str:
    if writer.topic_type != reader.topic_type:
        return f"it expects {reader.topic_type}, not {writer.topic_type}"
    verdict, reason = qos_check_compatible(writer.qos_profile, reader.qos_profile)
    if verdict != QoSCompatibility.ERROR:
        return ""
    return f"their QoS differs ({reason.replace('ERROR: ', '').strip('; ')})"


def _path(namespace: str, name: str) -> str:
    return f"{namespace.rstrip('/')}/{name}"
