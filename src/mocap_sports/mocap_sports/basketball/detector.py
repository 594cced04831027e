"""Finding shots by the rule and the network together. Whichever fires first wins."""

import math
from dataclasses import dataclass

from mocap_sports.basketball import shot_rule
from mocap_sports.basketball.body import Past
from mocap_sports.basketball.network import Network
from mocap_sports.basketball.shot_rule import Release
from mocap_sports.game import STEP_S

HAD = 0.8
GONE = 0.2
"""The network's chances that count as having the ball, and as having let it go."""
_HAD_AGO = [round(seconds / STEP_S) for seconds in (0.15, 0.3)]


@dataclass(frozen=True)
class Detector:
    """Ask it only about a player who has the ball. It keeps no state."""

    network: Network | None
    rule: bool = True

    def __call__(self, past: Past) -> Release | None:
        release = shot_rule.find(past) if self.rule else None
        if release or not self.network or past.since_hold_s > shot_rule.LAYUP_WITHIN_S:
            return release
        return _let_go(self.network, past)


def _let_go(network: Network, past: Past) -> Release | None:
    """The network runs only in the few steps in which a hand has just risen, so it costs little."""
    for stroke in shot_rule.rising_hands(past):
        # On the run, the arm swings well up with the ball still on it.
        running = math.hypot(*past.travel()) > shot_rule.RUNNING * past.now.size
        if running and past.now.arms[stroke.side].height < shot_rule.LAYUP_HEIGHT:
            continue
        if (
            math.hypot(*past.push(stroke.side)) < math.hypot(*stroke.push)
            and shot_rule.ends_high(past, stroke)
            and network.has_ball(past) < GONE
            and all(network.has_ball(past, ago) > HAD for ago in _HAD_AGO)
        ):
            return shot_rule.release_of(past, stroke)
    return None
