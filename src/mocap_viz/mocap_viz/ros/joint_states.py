"""The `joint_states` node: each performer as a URDF, and their poses as its joint positions."""

import array
import time
from collections.abc import Iterator

import numpy as np
from rclpy.node import Node
from rclpy.publisher import Publisher
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from mocap_core.arrays import Floats
from mocap_core.frames import BodyFrame
from mocap_core.poses import Poses
from mocap_core.ros import qos, topics
from mocap_core.ros.messages import WORLD_FRAME, to_header
from mocap_core.ros.node import declare_settings, run_node
from mocap_msgs.msg import Company
from mocap_viz import links, urdf
from mocap_viz.ros.on_demand import OnDemandNode
from mocap_viz.settings import FrameSettings

BONE_TOLERANCE_M = 0.002
"""The longest chain has seven bones, so its end stays within 1.4 cm."""
DESCRIBE_EVERY_S = 0.5
"""At most, while bones keep changing, as they do when a role changes hands."""


class _Robot:
    def __init__(self, node: Node, id: str) -> None:
        self._id, self._names = id, urdf.joint_names(id)
        self._bones: Floats | None = None
        self._described_s = 0.0
        folder = f"humans/bodies/{id}"
        self._states = node.create_publisher(JointState, f"{folder}/joint_states", 10)
        self._description = node.create_publisher(String, f"{folder}/urdf", qos.FACT_WRITER)
        self.publishers = (self._states, self._description)

    def is_wanted(self) -> bool:
        return any(each.get_subscription_count() for each in self.publishers)

    def show(self, stamp_ns: int, pose: Poses) -> None:
        places, rotations = links.relative(pose)
        if self._bones is None or (
            time.monotonic() - self._described_s > DESCRIBE_EVERY_S
            and np.linalg.norm(places[1:] - self._bones, axis=-1).max() > BONE_TOLERANCE_M
        ):
            self._bones, self._described_s = places[1:], time.monotonic()
            self._description.publish(String(data=urdf.describe(self._id, places, WORLD_FRAME)))
        message = JointState(header=to_header(stamp_ns), name=self._names)
        message.position = array.array("d", urdf.joint_positions(places, rotations).tobytes())
        self._states.publish(message)


class JointStatesNode(OnDemandNode):
    def __init__(self) -> None:
        super().__init__("joint_states")
        self._settings = declare_settings(self, FrameSettings)
        self._robots: dict[str, _Robot] = {}
        for name in self._settings.performers:
            self._robot(name)
        if not self._settings.performers:
            # Whose topics to offer, at one message a second and not one a frame.
            self.create_subscription(Company, topics.COMPANY, self._on_company, qos.FACT_READER)

    def outputs(self) -> Iterator[Publisher]:
        return (each for robot in self._robots.values() for each in robot.publishers)

    def on_frames(self, frames: list[BodyFrame]) -> None:
        for name, stamp_ns, pose in self.bodies(frames, self._is_wanted, self._settings.rate):
            self._robot(name).show(stamp_ns, pose)

    def _is_wanted(self, name: str) -> bool:
        return self._settings.wants(name) and self._robot(name).is_wanted()

    def _robot(self, name: str) -> _Robot:
        if (key := name.casefold()) not in self._robots:
            self._robots[key] = _Robot(self, self._settings.id_prefix + links.body_id(name))
        return self._robots[key]

    def _on_company(self, company: Company) -> None:
        listed = [self._robot(performer.name) for performer in company.performers]
        for key, robot in list(self._robots.items()):
            if robot not in listed and not robot.is_wanted():
                for publisher in self._robots.pop(key).publishers:
                    self.destroy_publisher(publisher)


def main() -> None:
    run_node(JointStatesNode)
