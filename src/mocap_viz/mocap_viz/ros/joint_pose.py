"""The `joint_pose` node: one joint of one performer, as a `PoseStamped`."""

from geometry_msgs.msg import PoseStamped
from rclpy.publisher import Publisher

from mocap_core import rig
from mocap_core.frames import BodyFrame
from mocap_core.ros.messages import to_header
from mocap_core.ros.node import declare_settings, run_node
from mocap_viz.ros.geometry import to_pose
from mocap_viz.ros.on_demand import OnDemandNode
from mocap_viz.settings import JointPoseSettings


class JointPoseNode(OnDemandNode):
    def __init__(self) -> None:
        super().__init__("joint_pose")
        settings = declare_settings(self, JointPoseSettings)
        self._performer, self._joint = settings.performer.casefold(), rig.index(settings.joint)
        # Named after the node, so that several can run side by side.
        self._publisher = self.create_publisher(PoseStamped, self.get_name(), 10)

    def outputs(self) -> list[Publisher]:
        return [self._publisher]

    def on_frames(self, frames: list[BodyFrame]) -> None:
        for frame in frames:
            for _, stamp_ns, pose in self.bodies([frame], self._is_ours):
                if pose.confidences[self._joint] > rig.LOST:
                    joint = to_pose(pose.positions[self._joint], pose.rotations[self._joint])
                    self._publisher.publish(PoseStamped(header=to_header(stamp_ns), pose=joint))

    def _is_ours(self, name: str) -> bool:
        return name.casefold() == self._performer


def main() -> None:
    run_node(JointPoseNode)
