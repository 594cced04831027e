"""One profile for each kind of traffic."""

from rclpy.duration import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

STATE = QoSProfile(depth=256, reliability=ReliabilityPolicy.BEST_EFFORT)
"""The next message replaces this one. Deep, because the depth is shared by all sources."""

EVENTS = QoSProfile(
    depth=1024,
    reliability=ReliabilityPolicy.RELIABLE,
    durability=DurabilityPolicy.TRANSIENT_LOCAL,
    lifespan=Duration(seconds=60),
)
"""Each one matters. A minute is kept, for a subscriber that is slow to start or restarts."""

FACT_WRITER = QoSProfile(
    depth=1, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
"""A standing fact, which late subscribers get too."""

FACT_READER = QoSProfile(
    depth=32, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.TRANSIENT_LOCAL
)
"""Deeper than the writer's, because each game writes its own fact to a shared topic."""
