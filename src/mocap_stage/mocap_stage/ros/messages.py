"""Roles and performers as ROS messages."""

import math

from geometry_msgs.msg import Point

from mocap_core import settings
from mocap_msgs import msg
from mocap_stage.settings import EVERYONE, Role
from mocap_stage.stage import Status

_ALIKE = ("name", "source", "id", "hidden", "frozen", "understudy", "understudy_performer")


def from_role(message: msg.Role) -> Role:
    """Checks it as a show file's would be."""
    values = {key: getattr(message, key) for key in _ALIKE}
    values["position"] = [message.position.x, message.position.y, message.position.z]
    values["yaw"] = round(math.degrees(message.yaw), 9)
    values["seen_by"] = message.seen_by or EVERYONE
    return settings.load(Role, values)


def to_role(role: Role) -> msg.Role:
    x, y, z = map(float, role.position)
    return msg.Role(
        **{key: getattr(role, key) for key in _ALIKE},
        position=Point(x=x, y=y, z=z),
        yaw=math.radians(role.yaw),
        seen_by=role.seen_by,
    )


def to_status(status: Status, now_s: float) -> msg.PerformerStatus:
    stream = status.stream
    return msg.PerformerStatus(
        source=status.key[0],
        id=status.key[1],
        given_name=stream.given_name,
        name=status.name,
        role=status.role,
        state=status.state,
        inferred=stream.inferred,
        rate=stream.rate,
        loss=stream.loss,
        latency=stream.latency,
        silent_for=now_s - stream.heard_s,
    )
