"""A player as basketball sees them, in the court's frame: now, and over the last second."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from mocap_core import rig
from mocap_core.poses import Poses
from mocap_sports import vectors
from mocap_sports.arena import ArenaFrame
from mocap_sports.game import STEP_S
from mocap_sports.vectors import Vector

ARM = 0.55
"""Metres from shoulder to wrist, for a person of size 1."""
PALM = 0.08
"""Metres from the wrist to the middle of the palm."""
HOLD_GAP = (0.06, 0.45)
"""Metres between the wrists. Round a real ball they are 0.27 to 0.35 apart (BallPlay); people who
mime hold them closer or wider."""
SMALLEST_GRIP = 0.85
"""A child's ball is not much smaller than an adult's, so the gap shrinks no more than this."""
IN_FRONT = 0.17
"""Metres ahead of the hips. Hands that hang at the sides are close too, but hold nothing."""
CHEST = -0.35
"""A wrist's height there, in arm's lengths above the shoulder."""
LEVEL = math.cos(math.radians(45))
"""A palm within 45 degrees of up carries a ball, and one within 45 of down can push it."""
HOLD_S = 0.08
MEMORY_S = 1.2
PUSH_STEPS = 12
"""A push is measured over 0.1 s: three frames at 30 Hz."""
TELEPORT = 0.15
"""Hips or a wrist that move this many metres in one step have been moved by the tracker."""
GROUNDED = 0.08
"""A foot with a joint lower than this, in metres, is on the floor."""

_ARMS = [[rig.index(f"{s}_{j}") for j in ("upper_arm", "lower_arm", "hand")] for s in rig.SIDES]
_FEET = [rig.index(f"{side}_{joint}") for side in rig.SIDES for joint in ("foot", "toes")]
_HIPS = rig.index("hips")


class Arm(NamedTuple):
    wrist: Vector
    hand: Vector
    """The middle of the palm."""
    palm: Vector
    """The way that it faces."""
    forward: float
    """Of the wrist from the shoulder, in arm's lengths, as are the next three."""
    outward: float
    height: float
    extension: float
    tracked: bool

    @property
    def upturned(self) -> bool:
        return self.tracked and self.palm[2] > LEVEL


class Body(NamedTuple):
    joints: Sequence[Vector]
    confidences: Sequence[float]
    arms: tuple[Arm, Arm]
    """Left, then right."""
    hips: Vector
    feet: Sequence[Vector]
    """Empty if they are not tracked."""
    facing: Vector
    """Level, and square to the shoulders."""
    size: float
    """Speeds and distances in the rules are for size 1, and scale with it."""
    gap: float
    """Metres between the wrists."""
    holding: bool
    """Whether the hands are where they would be round a ball."""

    @property
    def tracked(self) -> bool:
        return self.arms[0].tracked and self.arms[1].tracked

    @property
    def airborne(self) -> bool:
        return bool(self.feet) and min(joint[2] for joint in self.feet) > GROUNDED * self.size


def body_of(pose: Poses, court: ArenaFrame) -> Body:
    joints, confidences = court.points_in(pose.positions).tolist(), pose.confidences.tolist()
    across = vectors.between(joints[_ARMS[1][0]], joints[_ARMS[0][0]])
    facing = ahead_x, ahead_y, _ = vectors.unit((across[1], -across[0], 0.0))
    # In the rig's T-pose the palms face down: this is -z, turned by each hand's quaternion.
    turns = (pose.rotations[arm[2]].tolist() for arm in _ARMS)
    down = [
        (-2 * (x * z + y * w), 2 * (x * w - y * z), 2 * (x * x + y * y) - 1) for x, y, z, w in turns
    ]
    palms = court.vectors_in(down).tolist()  # type: ignore[arg-type]
    arms, size = [], 0.0
    for (a, b, c), palm, out in zip(_ARMS, palms, (1, -1), strict=True):
        shoulder, elbow, wrist = joints[a], joints[b], joints[c]
        forearm = max(math.dist(elbow, wrist), 0.01)
        reach = math.dist(shoulder, elbow) + forearm
        x, y, z = vectors.between(shoulder, wrist, 1 / reach)
        hand = vectors.mix(elbow, wrist, 1 + PALM / forearm)
        place = x * ahead_x + y * ahead_y, (y * ahead_x - x * ahead_y) * out, z
        tracked = min(confidences[a], confidences[b], confidences[c]) > rig.LOST
        arms.append(Arm(wrist, hand, palm, *place, math.hypot(x, y, z), tracked))
        size = max(size, reach / ARM * tracked)
    (left, right), hips, size = arms, joints[_HIPS], size or 1.0
    gap = math.dist(left.wrist, right.wrist)
    ahead = vectors.dot(vectors.between(hips, vectors.mix(left.wrist, right.wrist)), facing)
    holding = (
        left.tracked
        and right.tracked
        and HOLD_GAP[0] * size < gap < HOLD_GAP[1] * max(size, SMALLEST_GRIP)
        and (ahead > IN_FRONT * size or min(left.height, right.height) > CHEST)
    )
    feet = [joints[joint] for joint in _FEET if confidences[joint] > rig.LOST]
    return Body(joints, confidences, (left, right), hips, feet, facing, size, gap, holding)


class Past:
    """One player's unbroken motion. `past[n]` is n steps ago, or else the oldest there is."""

    def __init__(self, body: Body) -> None:
        self.bodies = deque([body], maxlen=round(MEMORY_S / STEP_S))
        """Newest first."""
        self.now = body
        self.held_s = 0.0
        self.since_hold_s = math.inf
        self.takeoff = body
        """The last with a foot on the floor, which decides between two points and three."""

    def __getitem__(self, steps: int) -> Body:
        return self.bodies[steps if steps < len(self.bodies) else -1]

    @classmethod
    def after(cls, past: "Past | None", body: Body) -> "Past":
        """`past` with one more step, or a new one if the motion is broken."""
        if past is None or not past._leads_to(body):
            return cls(body)
        past._add(body)
        return past

    def travel(self, ago: int = 0) -> Vector:
        """The hips' velocity along the floor."""
        before, after = self[ago + PUSH_STEPS].hips, self[ago].hips
        return *vectors.between(before, after, 1 / (PUSH_STEPS * STEP_S))[:2], 0.0

    def push(self, side: int, ago: int = 0, steps: int = PUSH_STEPS) -> Vector:
        """A wrist's velocity, less the travel: a jump adds to a push, but a run does not."""
        before, after = self[ago + steps], self[ago]
        x, y, z = vectors.between(before.arms[side].wrist, after.arms[side].wrist)
        run, seconds = vectors.between(before.hips, after.hips), steps * STEP_S
        return (x - run[0]) / seconds, (y - run[1]) / seconds, z / seconds

    def _leads_to(self, body: Body) -> bool:
        """Whether the player could have moved there in one step, with the same arms tracked."""
        limit = TELEPORT * body.size
        return math.dist(self.now.hips, body.hips) < limit and all(
            a.tracked == b.tracked and (not a.tracked or math.dist(a.wrist, b.wrist) < limit)
            for a, b in zip(self.now.arms, body.arms, strict=True)
        )

    def _add(self, body: Body) -> None:
        self.bodies.appendleft(body)
        self.now = body
        self.held_s = self.held_s + STEP_S if body.holding else 0.0
        self.since_hold_s = 0.0 if self.held_s >= HOLD_S else self.since_hold_s + STEP_S
        if not body.airborne:
            self.takeoff = body
