"""The saved score."""

import pytest

from mocap_core.errors import MocapError
from mocap_sports.score import Phase, Scoreboard, Tally


def test_those_who_have_played_are_saved(tmp_path):
    path = tmp_path / "new" / "score.json"
    assert Scoreboard.load(path, "basketball").tallies == {}
    Scoreboard({"Zoë": Tally(5, 3), "Idle": Tally()}).save(path, "basketball")
    assert Scoreboard.load(path, "basketball").tallies == {"Zoë": Tally(5, 3)}
    assert list(path.parent.iterdir()) == [path]


def test_version_1_stays_readable(tmp_path):
    path = tmp_path / "score.json"
    path.write_text('{"version": 1, "game": "g", "players": {"A": {"points": 2, "attempts": 4}}}')
    assert Scoreboard.load(path, "g").tallies == {"A": Tally(points=2, attempts=4)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources: []", "not a saved score"),
        ("[]", "not a saved score"),
        ('{"version": 1, "game": "basketball", "players": {"A": 3}}', "not a saved score"),
        ('{"version": 3}', "has version 3"),
        ('{"version": 1, "game": "boxing"}', "score of 'boxing'"),
    ],
)
def test_another_file_is_refused_by_cause(tmp_path, text, cause):
    path = tmp_path / "score.json"
    path.write_text(text)
    with pytest.raises(MocapError, match=cause):
        Scoreboard.load(path, "basketball")


def test_a_failed_save_leaves_the_old_score(tmp_path):
    path = tmp_path / "score.json"
    Scoreboard({"A": Tally(2, 1)}).save(path, "basketball")
    (tmp_path / "score.json.part").mkdir()
    with pytest.raises(MocapError, match="cannot save the score"):
        Scoreboard({"A": Tally(4, 2)}).save(path, "basketball")
    assert Scoreboard.load(path, "basketball").tallies == {"A": Tally(2, 1)}


def test_the_round_and_what_a_game_remembers_are_saved_too(tmp_path):
    board, calibration = Scoreboard(), {"gain": 3.4, "pushes": [2.0, 2.1]}
    before = board.snapshot()
    board.remember("Zoë", calibration)
    assert board.snapshot() != before
    calibration["pushes"].append(9)
    board.remember("gone", 1)
    board.remember("gone", None)
    board.phase = Phase(2, "rest", 17)
    board.save(tmp_path / "score.json", "g")
    loaded = Scoreboard.load(tmp_path / "score.json", "g")
    assert loaded.recall("Zoë") == {"gain": 3.4, "pushes": [2.0, 2.1]}
    assert (loaded.recall("gone"), loaded.phase) == (None, (2, "rest", 17))
