"""Commands."""

import numpy as np
import pytest
from pytest import approx

from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.poses import Poses
from mocap_sports.desk import Desk
from mocap_sports.game import command
from mocap_sports.match import Match
from mocap_sports.score import Scoreboard, Tally


class Roll:
    """A game that only answers commands."""

    def __init__(self):
        self.marks = []

    def step(self):
        return []

    def see(self, player):
        return []

    @command
    def mark(self, player):
        if player.name == "Bo":
            raise MocapError("Bo will not")
        self.marks.append((player.stamp_ns, float(player.pose.position("hips")[0])))
        return f"marked {player.name}"


def playing(mime, names=("Ada", "Bo"), hz=30, plans=()):
    game, board = Roll(), Scoreboard({"Ada": Tally(2, 1), "Bo": Tally(3, 1), "Cy": Tally(1, 1)})
    match = Match(game)
    desk = Desk(game, match, board)
    for plan in plans:
        desk.plan(*plan)
    times = np.arange(hz) / hz
    poses = Poses.t_pose(hz)
    poses.positions[..., 0] += times[:, None]
    streams = [mime.frames(Motion(name, times, poses)) for name in names]
    frames = [frame for together in zip(*streams, strict=True) for frame in together]
    events = [event for frame in frames for event in match.feed(frame, frame.origin.stamp_ns)]
    return desk, game, board, events


def test_a_command_at_a_stamp_sees_the_same_pose_at_any_frame_rate(mime):
    plans = [(512_000_000, "mark", "Ada")]
    (_, slow, _, events), (_, fast, _, same) = (playing(mime, hz=h, plans=plans) for h in (30, 240))
    assert events == same
    assert (events[0].kind, events[0].details["command"]) == ("command", "mark")
    assert slow.marks == [(events[0].stamp_ns, approx(fast.marks[0][1]))]
    # The event's stamp gives the same command again.
    assert playing(mime, plans=[(events[0].stamp_ns, "mark", "Ada")])[3] == events


def test_everyone_means_those_who_can(mime):
    desk, *_ = playing(mime)
    assert desk.commands == ["mark", "reset"]
    assert desk.do("mark").details["message"] == "marked Ada; Bo will not"


def test_reset_clears_one_score_or_all(mime):
    desk, _, board, _ = playing(mime)
    desk.do("reset", "Cy")
    assert board.tallies == {"Ada": Tally(2, 1), "Bo": Tally(3, 1)}
    desk.do("reset")
    assert board.tallies == {"Ada": Tally(), "Bo": Tally()}


@pytest.mark.parametrize(
    ("names", "order", "cause"),
    [
        (["Ada"], ("marc",), "did you mean 'mark'"),
        (["Ada"], ("mark", "ada"), "did you mean 'Ada'"),
        (["Bo"], ("mark",), "Bo will not"),
        ([], ("mark",), "nobody is playing"),
    ],
)
def test_a_refusal_names_its_cause(mime, names, order, cause):
    with pytest.raises(MocapError, match=cause):
        playing(mime, names)[0].do(*order)
