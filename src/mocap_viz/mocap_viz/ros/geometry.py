"""Arrays as the standard geometry messages."""

from geometry_msgs.msg import Point, Pose, Quaternion

from mocap_core.arrays import Floats


def to_points(points: Floats) -> list[Point]:
    return [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]


def to_pose(position: Floats, rotation: Floats) -> Pose:
    x, y, z, w = rotation.tolist()
    return Pose(position=to_points(position[None])[0], orientation=Quaternion(x=x, y=y, z=z, w=w))
