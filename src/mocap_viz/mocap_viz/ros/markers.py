"""The `markers` node: the world as rviz draws it."""

from rclpy.duration import Duration
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription
from visualization_msgs.msg import MarkerArray

from mocap_core.frames import BodyFrame, ObjectFrame
from mocap_core.ros import qos, state, topics
from mocap_core.ros.node import declare_settings, run_node
from mocap_msgs.msg import Arena, Prop, Props
from mocap_viz.ros import shapes
from mocap_viz.ros.on_demand import OnDemandNode
from mocap_viz.settings import MarkerSettings

LINGER_S = 0.5
"""How long after its next update was due a marker vanishes."""


class MarkersNode(OnDemandNode):
    """One array holds all that has moved, since rviz's shallow queue would drop one a source."""

    def __init__(self) -> None:
        super().__init__("markers")
        self._settings = declare_settings(self, MarkerSettings)
        self._lifetime = Duration(seconds=LINGER_S + 1 / self._settings.rate).to_msg()
        self._frames: list[BodyFrame] = []
        self._objects: list[ObjectFrame] = []
        self._arenas: dict[str, Arena] = {}
        self._props: dict[str, Prop] = {}
        # Reliable, which suits a subscriber of either kind.
        self._moving = self.create_publisher(MarkerArray, "markers", 5)
        self._standing = self.create_publisher(MarkerArray, "arena_markers", qos.FACT_WRITER)
        self._timer = self.create_timer(1 / self._settings.rate, self._draw, clock=self.steady)
        self._timer.cancel()

    def outputs(self) -> list[Publisher]:
        return [self._moving, self._standing]

    def subscribe(self) -> list[Subscription]:
        self._timer.reset()
        return [
            *super().subscribe(),
            state.subscribe_objects(self, topics.OBJECTS, self._objects.extend),
            self.create_subscription(Arena, topics.ARENA, self._on_arena, qos.FACT_READER),
            self.create_subscription(Props, topics.PROPS, self._on_props, qos.FACT_READER),
        ]

    def rest(self) -> None:
        self._timer.cancel()
        self._frames.clear()
        self._objects.clear()

    def on_frames(self, frames: list[BodyFrame]) -> None:
        self._frames += frames

    def _draw(self) -> None:
        bodies = self.bodies(self._frames, self._settings.wants)
        drawn = [shapes.body_markers(*body, self._lifetime) for body in bodies]
        # Drawing every frame would take longer than they took to come.
        objects = {(frame.origin.source, frame.ids): frame for frame in self._objects}
        in_order = sorted(objects.values(), key=self._objects.index)
        drawn += [shapes.object_markers(frame, self._props, self._lifetime) for frame in in_order]
        newest = {(marker.ns, marker.id): marker for markers in drawn for marker in markers}
        self._frames.clear()
        self._objects.clear()
        if newest:
            self._moving.publish(MarkerArray(markers=list(newest.values())))

    def _on_props(self, fact: Props) -> None:
        self._props = {prop.name: prop for prop in fact.props}

    def _on_arena(self, arena: Arena) -> None:
        self._arenas[arena.game] = arena
        markers = [each for known in self._arenas.values() for each in shapes.arena_markers(known)]
        self._standing.publish(MarkerArray(markers=markers))


def main() -> None:
    run_node(MarkersNode)
