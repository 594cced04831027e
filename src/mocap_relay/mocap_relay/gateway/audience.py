"""Sending a scene's poses to many spectators."""

import copy
import itertools
from collections.abc import Collection, Hashable, Sequence

import numpy as np

from mocap_relay.codec.layout import PICK, Table, nothing_held
from mocap_relay.codec.packer import Packer
from mocap_relay.codec.selection import MAX_BACKLOG
from mocap_relay.gateway import packets, unity_json
from mocap_relay.gateway.budget import Budget
from mocap_relay.gateway.cohort import Cohort
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.scene import Scene
from mocap_relay.gateway.spectator import NEVER, Spectator
from mocap_relay.interest import Interest
from mocap_relay.protocol import TICKS_PER_SECOND


class Audience:
    """Keeps each spectator in the cohort of its interest, or out of all while it is behind.

    Each method takes the `time` in ticks for the messages that it sends.
    """

    def __init__(self, scene: Scene) -> None:
        self.behind: set[Spectator] = set()
        self._scene = scene
        self._packer = Packer(scene.history)
        # Shared, since each cohort's picks are packed before the next one chooses.
        self._picks = np.zeros(scene.history.capacity * MAX_BACKLOG, PICK)
        self._cohorts: dict[Hashable, Cohort] = {}

    def seat(self, spectator: Spectator, time: int) -> None:
        """Starts sending to a spectator, from the present."""
        self.behind.discard(spectator)
        interest = spectator.interest
        cohort = self._cohorts.get(_key(spectator))
        if cohort:
            picks = cohort.catch_up(spectator.held)
        else:
            budget = spectator.budget
            if interest.budget and not budget:
                budget = Budget(interest.budget, time / TICKS_PER_SECOND)
            cohort = Cohort(self._scene, interest, spectator.sight, spectator.held, budget)
            self._cohorts[_key(spectator)] = cohort
            picks = cohort.advance(time, self._picks)
        cohort.members.add(spectator)
        if packet := self._encode(cohort, spectator, picks, time):
            if cohort.budget and len(cohort.members) == 1:
                cohort.budget.spend(len(packet.framed), len(picks))
            spectator.send_state(packet, time)

    def unseat(self, spectator: Spectator) -> None:
        """Stops sending to a spectator."""
        if spectator in self.behind:
            self.behind.remove(spectator)
            return
        cohort = self._cohorts[_key(spectator)]
        cohort.members.remove(spectator)
        spectator.held, spectator.budget = cohort.held.copy(), copy.copy(cohort.budget)
        if not cohort.members:
            del self._cohorts[_key(spectator)]

    def change_interest(self, spectator: Spectator, interest: Interest, time: int) -> None:
        old = spectator.interest
        if interest == old:
            return
        was_behind = spectator in self.behind
        self.unseat(spectator)
        spectator.interest = interest
        if interest.budget != old.budget:
            spectator.budget = None
        if interest.performers != old.performers:
            self._take_off_stage(spectator, self._scene.slots_other_than(interest.performers))
        if interest.mask != old.mask:
            spectator.held = nothing_held(0)
        self._put_back(spectator, was_behind, time)

    def change_rank(
        self, spectator: Spectator, rank: int, lost: Collection[int], time: int
    ) -> None:
        """`lost` are the slots that it may no longer see."""
        was_behind = spectator in self.behind
        self.unseat(spectator)
        spectator.rank = rank
        _forget(spectator.held, lost)
        self._put_back(spectator, was_behind, time)

    def forget(self, sight: int, slots: Collection[int]) -> None:
        """Call when these slots leave a rank's roster but stay on stage."""
        holders: list[Cohort | Spectator] = [*self._cohorts.values(), *self.behind]
        for holder in holders:
            if holder.sight == sight:
                _forget(holder.held, slots)

    def can_resume(self, spectator: Spectator) -> bool:
        return spectator.deadline == NEVER and spectator in self.behind

    def keyframes(self, spectator: Spectator, time: int) -> Packet | None:
        """Everything that a seated spectator holds, for a copy of it that holds nothing."""
        cohort = self._cohorts[_key(spectator)]
        return self._encode(cohort, spectator, cohort.catch_up(nothing_held(0)), time)

    def tick(self, time: int) -> None:
        for cohort in list(self._cohorts.values()):
            for spectator in [member for member in cohort.members if member.deadline < time]:
                self.unseat(spectator)
                spectator.held["considered"] = -1  # It will resume from the present.
                self.behind.add(spectator)
            if not cohort.members:
                continue
            picks = cohort.advance(time, self._picks)
            if packet := self._encode(cohort, next(iter(cohort.members)), picks, time):
                if cohort.budget:
                    cohort.budget.spend(len(packet.framed), len(picks))
                for spectator in cohort.members:
                    spectator.send_state(packet, time)

    def send_details(self, details: Sequence[tuple[int, bytes]]) -> None:
        """Each is a slot, and a framed message about it. A spectator gets theirs in one write."""
        history, slots = self._scene.history, np.array([slot for slot, _ in details])
        hips = history.poses(slots, history.slots["newest"][slots])[0][:, 0]
        batches: dict[bytes, Packet] = {}
        for cohort in self._cohorts.values():
            if cohort.details and (wanted := cohort.wants_details(slots, hips)).any():
                if (choice := wanted.tobytes()) not in batches:
                    chosen = itertools.compress(details, wanted)
                    batches[choice] = Packet(b"", b"".join(framed for _, framed in chosen))
                for spectator in cohort.members:
                    spectator.send(batches[choice])

    def _put_back(self, spectator: Spectator, behind: bool, time: int) -> None:
        if behind:
            self.behind.add(spectator)
        else:
            self.seat(spectator, time)

    def _take_off_stage(self, spectator: Spectator, slots: list[int]) -> None:
        """Makes a client forget these slots' poses, or they would stand there frozen."""
        slots = sorted(set(slots) - set(self._scene.hidden_from(spectator.sight)))
        added = [self._scene.roster[slot] for slot in slots]
        spectator.send(packets.text("roster", added=added, removed=slots))
        _forget(spectator.held, slots)

    def _encode(self, cohort: Cohort, member: Spectator, picks: Table, time: int) -> Packet | None:
        if not len(picks):
            return None
        if member.json_precision is not None:
            return unity_json.encode(self._scene, picks, time, member.json_precision, cohort.sight)
        return packets.binary(self._packer.pack(picks, time, cohort.mask))


def _forget(held: Table, slots: Collection[int]) -> None:
    held[[slot for slot in slots if slot < len(held)]] = nothing_held(1)


def _key(spectator: Spectator) -> Hashable:
    return spectator.interest, spectator.json_precision, spectator.sight
