"""A capture's parts, each to its topic."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Quaternion, Vector3
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Imu

from mocap_core.frames import BodyFrame
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import to_time
from mocap_drivers.capture import Capture, ImuReading, NativeRig
from mocap_drivers.settings import SourceSettings
from mocap_msgs.msg import Rig

MOST_NATIVE_RIGS = 32
_PARTS: dict[str, tuple[str, Callable[[Node, str], Callable[[Any], None]]]] = {
    "bodies": (topics.SOURCE_SKELETONS, state.skeleton_publisher),
    "trackers": (topics.SOURCE_TRACKERS, state.tracker_publisher),
    "hands": (topics.SOURCE_HANDS, state.hand_publisher),
    "faces": (topics.SOURCE_FACES, state.face_publisher),
    "leans": (topics.SOURCE_LEANS, state.lean_publisher),
    "objects": (topics.OBJECTS, state.object_publisher),
}
_NOT_MEASURED = -1.0
"""What `sensor_msgs/Imu` puts first in the covariance of a quantity that it lacks."""


class Publishers:
    """Advertises a topic only once the device gives something for it, so the graph tells true."""

    def __init__(self, node: Node, settings: SourceSettings) -> None:
        self._node = node
        main = "trackers" if settings.publish == "trackers" else "bodies"
        self.main_topic, create = _PARTS[main]
        self._parts = {main: create(node, self.main_topic)}
        self._native: Callable[[BodyFrame], None] | None = None
        self._rigs: dict[str, tuple[NativeRig, Any]] = {}
        self._sensors: dict[str, Any] = {}

    def publish(self, capture: Capture) -> None:
        for part, (topic, create) in _PARTS.items():
            for frame in getattr(capture, part):
                if part not in self._parts:
                    self._parts[part] = create(self._node, topic)
                self._parts[part](frame)
        for rig, frame in capture.native:
            self._publish_native(rig, frame)
        for reading in capture.readings:
            if reading.sensor not in self._sensors:
                topic = f"{topics.IMU}/{reading.sensor}"
                self._sensors[reading.sensor] = self._node.create_publisher(
                    Imu, topic, qos_profile_sensor_data
                )
            self._sensors[reading.sensor].publish(_imu(reading))

    def _publish_native(self, rig: NativeRig, frame: BodyFrame) -> None:
        known, writer = self._rigs.get(rig.name, (None, None))
        if known != rig and (writer or len(self._rigs) < MOST_NATIVE_RIGS):
            writer = writer or self._node.create_publisher(Rig, topics.NATIVE_RIG, qos.FACT_WRITER)
            writer.publish(Rig(name=rig.name, joints=rig.joints, parents=rig.parents))
            self._rigs[rig.name] = rig, writer
        self._native = self._native or state.skeleton_publisher(self._node, topics.NATIVE_SKELETONS)
        self._native(frame)


def _imu(reading: ImuReading) -> Imu:
    message = Imu()
    message.header.stamp, message.header.frame_id = to_time(reading.stamp_ns), reading.sensor
    for field, kind, values in (
        ("orientation", Quaternion, reading.orientation),
        ("angular_velocity", Vector3, reading.angular_velocity),
        ("linear_acceleration", Vector3, reading.acceleration),
    ):
        if values is None:
            getattr(message, f"{field}_covariance")[0] = _NOT_MEASURED
        else:
            setattr(message, field, kind(**dict(zip("xyzw", map(float, values), strict=False))))
    return message
