"""The saved score."""

import pytest

from mocap_core.errors import MocapError
from mocap_sports import score
from mocap_sports.score import Tally


def test_those_who_have_played_are_saved(tmp_path):
    path = tmp_path / "new" / "score.json"
    assert score.load(path, "basketball") == {}
    score.save(path, "basketball", {"Zoë": Tally(5, 3), "Idle": Tally()})
    assert score.load(path, "basketball") == {"Zoë": Tally(5, 3)}
    assert list(path.parent.iterdir()) == [path]


def test_version_1_stays_readable(tmp_path):
    path = tmp_path / "score.json"
    path.write_text('{"version": 1, "game": "g", "players": {"A": {"points": 2, "attempts": 4}}}')
    assert score.load(path, "g") == {"A": Tally(points=2, attempts=4)}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sources: []", "not a saved score"),
        ("[]", "not a saved score"),
        ('{"version": 1, "game": "basketball", "players": {"A": 3}}', "not a saved score"),
        ('{"version": 2}', "has version 2"),
        ('{"version": 1, "game": "boxing"}', "score of 'boxing'"),
    ],
)
def test_another_file_is_refused_by_cause(tmp_path, text, cause):
    path = tmp_path / "score.json"
    path.write_text(text)
    with pytest.raises(MocapError, match=cause):
        score.load(path, "basketball")


def test_a_failed_save_leaves_the_old_score(tmp_path):
    path = tmp_path / "score.json"
    score.save(path, "basketball", {"A": Tally(2, 1)})
    (tmp_path / "score.json.part").mkdir()
    with pytest.raises(MocapError, match="cannot save the score"):
        score.save(path, "basketball", {"A": Tally(4, 2)})
    assert score.load(path, "basketball") == {"A": Tally(2, 1)}
