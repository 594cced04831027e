"""A FIBA half court. Its frame starts on the floor under the ring, with the board toward +x."""

import math

from mocap_core.arrays import Floats
from mocap_sports.physics import BallType
from mocap_sports.surfaces import Box, Floor, Ring

BALL = BallType(radius=0.12, mass=0.60, drag=0.5)

RING_HEIGHT = 3.048
"""Of its top."""
RING_RADIUS = 0.225
"""Inside."""
ROD_RADIUS = 0.009
BOARD_X = 0.375
NET_LENGTH = 0.42
THREE_POINT_RADIUS = 6.75
THREE_POINT_SIDE = 6.60

# The floor's restitution is the median of BallPlay's tracked bounces. The others, and friction,
# are estimates: a sprung ring soaks up much more of an impact than glass does.
FLOOR = Floor(name="floor", restitution=0.79, friction=0.6)
BOARD = Box(
    name="board",
    low=(BOARD_X, -0.9, 2.9),
    high=(BOARD_X + 0.03, 0.9, 3.95),
    restitution=0.72,
    friction=0.4,
)
RIM = Ring(
    name="rim",
    radius=RING_RADIUS + ROD_RADIUS,
    height=RING_HEIGHT - ROD_RADIUS,
    padding=ROD_RADIUS,
    restitution=0.55,
    friction=0.5,
)
BRACKET = Box(
    name="rim",
    low=(RIM.radius, -0.06, RING_HEIGHT - 0.03),
    high=(BOARD_X, 0.06, RING_HEIGHT),
    restitution=RIM.restitution,
    friction=RIM.friction,
)
SURFACES = (FLOOR, BOARD, RIM, BRACKET)


def points_from(feet: Floats) -> int:
    """What a basket is worth. `feet` (n, 3), in the court's frame, must all be behind the line."""
    return 3 if all(_behind_the_line(x, y) for x, y, _ in feet.tolist()) else 2


def _behind_the_line(x: float, y: float) -> bool:
    return abs(y) > THREE_POINT_SIDE or (x < 0 and math.hypot(x, y) > THREE_POINT_RADIUS)
