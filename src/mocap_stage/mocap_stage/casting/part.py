"""A role as it is played: one unbroken body, whoever moves it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from mocap_core import rig
from mocap_core.frames import NANOSECONDS, BodyFrame, Continuity, Origin, Stamper, Step
from mocap_core.motion import Motion
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_stage.casting.blend import SHORTEST_S, Blend
from mocap_stage.casting.understudy import Understudy
from mocap_stage.roster import GONE_AFTER_S, Change, Key
from mocap_stage.settings import EVERYONE, Role

SOURCE_PREFIX = "role/"
HOLD_AFTER_S = 0.12
"""From here until the understudy steps in, the last pose is repeated. Over a frame at 10 Hz."""
CURTAIN_S = 2.0
"""After the stage starts, performers have this long to be found before understudies go on."""
FACT_LEAD_S = 0.2
"""DDS keeps no order between topics, so a body that not everyone may see waits for its fact."""
OTHER_CLOCK_NS = 2 * NANOSECONDS
"""A performer whose stamps are this far behind the role's is not merely further away."""
_SHORTEST_STEP_NS = 2_000_000


class Now(NamedTuple):
    awake_s: float
    """Steady seconds for which the stage has been running; see `AwakeClock`."""
    ros_ns: int


class Part:
    """Poses are held, and understudies play, in the performer's room. The role then places them."""

    def __init__(self, key: str, role: Role, now: Now, announce: Callable[[Change], None]) -> None:
        self.key, self.role = key, role
        self.source = SOURCE_PREFIX + key
        self.performer: Key | None = (role.source, role.id) if role.id else None
        self.last: Origin | None = None
        """Of the last frame that went out."""
        self._announce = announce
        self._stamper, self._continuity = Stamper(self.source), Continuity()
        self._placement = Placement(role.position, role.yaw)
        self._withheld_until_s = now.awake_s + (FACT_LEAD_S if role.seen_by != EVERYONE else 0)
        self._heard_s = -math.inf
        self._awaited_until_s = max(now.awake_s + GONE_AFTER_S, CURTAIN_S)
        self._heard_from: Key | None = None
        self._pose: Poses | None = None
        self._understudy: Understudy | None = None
        self._mover: object = None
        self._shown: Poses | None = None
        self._shown_ns = self._lag_ns = 0
        self._blend: Blend | None = None
        self._name_on_stage = ""

    def change(self, role: Role, now: Now) -> None:
        was, self.role = self.role, role
        self._placement = Placement(role.position, role.yaw)
        if (was.position, was.yaw) != (role.position, role.yaw):
            self._mover = None
        if role.seen_by != EVERYONE and (was.name, was.seen_by) != (role.name, role.seen_by):
            self._withheld_until_s = now.awake_s + FACT_LEAD_S
        if not role.understudy:
            self._understudy = None
        if role.hidden:
            self.leave()
        elif self._name_on_stage not in ("", role.name):
            self._tell("rename", was=self._name_on_stage)
            self._name_on_stage = role.name

    def state(self, now: Now) -> str:
        if self.role.hidden:
            return "hidden"
        if self._frozen:
            return "frozen"
        if self._understudy:
            return "understudy"
        return "live" if now.awake_s - self._heard_s < GONE_AFTER_S else "lost"

    def withheld(self, now: Now) -> bool:
        return self.role.hidden or now.awake_s < self._withheld_until_s

    def perform(self, key: Key, origin: Origin, pose: Poses, now: Now) -> BodyFrame | None:
        """Takes a frame of the role's performer."""
        step = self._continuity.step(None, origin)
        same = key == self._heard_from
        if (same and step is Step.STALE) or pose.confidences.max() <= rig.LOST:
            return None
        self._heard_s, self._heard_from, self._awaited_until_s = now.awake_s, key, 0.0
        if self._frozen:
            return None
        if self._understudy:
            self._understudy = None
            if self._name_on_stage:
                self._tell("return")
        elif same and step is Step.RESTART and self._mover == key:
            self._cut()  # A loop or a seek, which a game must not take for a movement
        self._pose = pose
        stamp_ns = origin.stamp_ns
        if self.last and stamp_ns < self.last.stamp_ns - OTHER_CLOCK_NS:
            self._stamper = Stamper(self.source)
        elif self.last and stamp_ns <= self.last.stamp_ns:
            # The role's time runs at half speed until the performer's has caught up with it.
            step_ns = min(now.ros_ns - self._shown_ns, OTHER_CLOCK_NS) // 2
            if step_ns < _SHORTEST_STEP_NS:
                return None
            stamp_ns = self.last.stamp_ns + step_ns
        return self._show(key, pose, stamp_ns, now)

    def stand_in(self, now: Now, motion_of: Callable[[Role], Motion]) -> BodyFrame | None:
        """The frame that is due while no performer moves the role, if one is."""
        silent_s = now.awake_s - self._heard_s
        stamp_ns = max(now.ros_ns - self._lag_ns, 0)
        if self._frozen:
            mover: object = "frozen"
        elif silent_s < HOLD_AFTER_S or now.awake_s < self._awaited_until_s:
            return None
        elif not self.role.understudy or self.role.hidden:
            if silent_s >= GONE_AFTER_S:
                self.leave()
            return None
        elif silent_s < GONE_AFTER_S:
            mover = "held"
        else:
            mover = self._play_understudy(motion_of(self.role), now)
        if self._pose is None or (self.last and stamp_ns == self.last.stamp_ns):
            return None
        return self._show(mover, self._pose, stamp_ns, now)

    def leave(self) -> None:
        if self._name_on_stage:
            self._tell("leave", self._name_on_stage)
            self._name_on_stage, self._understudy = "", None
            self._cut()

    @property
    def _frozen(self) -> bool:
        return self.role.frozen and self._pose is not None

    def _play_understudy(self, motion: Motion, now: Now) -> object:
        if not self._understudy:
            self._enter()
            self._tell("understudy", understudy=self.role.understudy)
            self._understudy = Understudy(motion, self._pose, now.awake_s)
        elif self._understudy.motion is not motion:
            self._understudy = Understudy(motion, self._understudy.stood, now.awake_s)
        lap, self._pose = self._understudy.at(now.awake_s)
        return self._understudy, lap

    def _show(self, mover: object, pose: Poses, stamp_ns: int, now: Now) -> BodyFrame | None:
        """A change of `mover` starts a blend."""
        if self.withheld(now):
            return None
        self._enter()
        pose = self._placement.apply(pose)
        if mover != self._mover and self._shown is not None:
            seconds = HOLD_AFTER_S if self._mover == "held" and not self._understudy else SHORTEST_S
            self._blend = Blend(self._shown, pose, now.awake_s, seconds)
        self._mover = mover
        self._shown = self._blend.apply(pose, now.awake_s) if self._blend else pose
        self._shown_ns, self._lag_ns = now.ros_ns, now.ros_ns - stamp_ns
        self.last = self._stamper.next(stamp_ns)
        return BodyFrame(self.last, (self.key,), (self.role.name,), self._shown[None])

    def _enter(self) -> None:
        if not self._name_on_stage:
            self._name_on_stage = self.role.name
            self._tell("join")

    def _cut(self) -> None:
        self._stamper = Stamper(self.source)
        self.last = self._shown = self._blend = None

    def _tell(self, kind: str, name: str = "", **more: str) -> None:
        details = {"source": self.source, "id": self.key, **more}
        self._announce(Change(kind, name or self.role.name, details))
