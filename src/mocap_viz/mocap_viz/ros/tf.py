"""The `tf` node: a frame for each joint of each body."""

import functools

from geometry_msgs.msg import TransformStamped
from rclpy.publisher import Publisher
from tf2_msgs.msg import TFMessage

from mocap_core import rig
from mocap_core.frames import BodyFrame
from mocap_core.ros.messages import WORLD_FRAME, to_time
from mocap_core.ros.node import declare_settings, run_node
from mocap_viz import links
from mocap_viz.ros.on_demand import OnDemandNode
from mocap_viz.settings import FrameSettings


class TfNode(OnDemandNode):
    def __init__(self) -> None:
        super().__init__("tf")
        self._settings = declare_settings(self, FrameSettings)
        # Reliable, as tf2's listeners are: they would get nothing otherwise.
        self._publisher = self.create_publisher(TFMessage, "/tf", 100)

    def outputs(self) -> list[Publisher]:
        return [self._publisher]

    def on_frames(self, frames: list[BodyFrame]) -> None:
        transforms = []
        for name, stamp_ns, pose in self.bodies(frames, self._settings.wants, self._settings.rate):
            stamp, known = to_time(stamp_ns), (pose.confidences > rig.LOST).tolist()
            places, rotations = (each.tolist() for each in links.relative(pose))
            for joint, each in enumerate(_blanks(self._settings.id_prefix, name)):
                if known[joint]:
                    place, turn = each.transform.translation, each.transform.rotation
                    each.header.stamp = stamp
                    place.x, place.y, place.z = places[joint]
                    turn.x, turn.y, turn.z, turn.w = rotations[joint]
                    transforms.append(each)
        if transforms:
            self._publisher.publish(TFMessage(transforms=transforms))


@functools.lru_cache(256)
def _blanks(prefix: str, name: str) -> list[TransformStamped]:
    """Filled in again for each frame, since making them costs more than all the rest."""
    frames = links.frame_names(prefix + links.body_id(name))
    blanks = [TransformStamped(child_frame_id=frame) for frame in frames]
    for blank, parent in zip(blanks, rig.PARENTS, strict=True):
        blank.header.frame_id = frames[parent] if parent >= 0 else WORLD_FRAME
    return blanks


def main() -> None:
    run_node(TfNode)
