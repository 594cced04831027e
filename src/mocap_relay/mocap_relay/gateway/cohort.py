"""Spectators who want the same thing, and so are sent the same bytes."""

import numpy as np

from mocap_core.arrays import Bools, Floats, Ints
from mocap_relay.codec import layout
from mocap_relay.codec.layout import Table
from mocap_relay.codec.selection import demand, select
from mocap_relay.gateway.budget import Budget
from mocap_relay.gateway.scene import Scene
from mocap_relay.gateway.spectator import Spectator
from mocap_relay.interest import Interest
from mocap_relay.protocol import TICKS_PER_SECOND

DETAILS_WITHIN_M = 15.0


class Cohort:
    """Tracks what its members hold of each slot, and picks what to send them next."""

    def __init__(
        self, scene: Scene, interest: Interest, sight: int, held: Table, budget: Budget | None
    ) -> None:
        self.members: set[Spectator] = set()
        self.sight = sight
        self.held = held
        self.budget = budget
        self.mask, self.details = interest.mask, interest.details
        self._scene = scene
        self._interest = interest
        view = interest.view
        self._view = np.array([*view.position, *view.direction] if view else [], float)
        self._wanted = np.zeros(0, bool)
        self._revision = -1
        self._turn = 0

    def advance(self, time: int, picks: Table) -> Table:
        """The records to send now, as the first part of `picks`, which has room for the most."""
        self._follow_roster()
        history = self._scene.history
        rate = min(self._interest.rate or history.rate, history.rate)
        room = len(picks)
        if self.budget:
            room = self.budget.affordable(time / TICKS_PER_SECOND)
            crowd = demand(history.slots, history.samples, self.held, self._wanted, self._view)
            rate = min(rate, self.budget.records_per_second / max(crowd, 1e-3))
        count = select(
            history.slots,
            history.samples,
            self.held,
            self._wanted,
            self._view,
            TICKS_PER_SECOND / rate,
            TICKS_PER_SECOND / history.rate,
            self._interest.tolerance,
            time,
            self._turn,
            room,
            picks,
        )
        if count >= room > 0:
            # The rest go first next time, or a tight budget would never reach them.
            self._turn = int(picks["slot"][count - 1]) + 1
        return picks[:count]

    def catch_up(self, theirs: Table) -> Table:
        """The records that bring a client which holds `theirs` level with the members."""
        self._follow_roster()
        slots, ours = self._scene.history.slots, self.held["version"]
        bases = _grown(theirs, len(slots))["version"]
        kept = ours >= np.maximum(slots["first"], slots["newest"] - layout.DEPTH + 1)
        # The next record of the others is a keyframe. It must carry any bones that either lacks.
        ours[~kept] = np.minimum(ours, bases)[~kept]
        ours[~self._wanted & (ours != bases)] = -1
        (behind,) = np.nonzero(kept & self._wanted & (ours != bases))
        picks = np.zeros(len(behind), layout.PICK)
        picks["slot"], picks["version"], picks["base"] = behind, ours[behind], bases[behind]
        return picks

    def wants_details(self, slots: Ints, positions: Floats) -> Bools:
        """Of the performers in these slots, who stand there."""
        self._follow_roster()
        wanted: Bools = self._wanted[slots]
        if len(self._view):
            wanted &= ((positions - self._view[:3]) ** 2).sum(axis=1) < DETAILS_WITHIN_M**2
        return wanted

    def _follow_roster(self) -> None:
        scene = self._scene
        if self._revision == scene.revision:
            return
        self._revision = scene.revision
        self.held = _grown(self.held, len(scene.history))
        self._wanted = np.ones(len(scene.history), bool)
        self._wanted[scene.slots_other_than(self._interest.performers)] = False
        self._wanted[scene.hidden_from(self.sight)] = False


def _grown(held: Table, slots: int) -> Table:
    if len(held) == slots:
        return held
    return np.concatenate([held, layout.nothing_held(slots - len(held))], dtype=layout.HELD)
