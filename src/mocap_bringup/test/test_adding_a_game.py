"""Follows CONTRIBUTING.md's "Add a game", with a package that is installed as pip would do it."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import manual
from harness.processes import wait_for
from mocap_bringup.cli import main
from mocap_bringup.show import load_show
from mocap_sports import football

GUIDE = manual.section((manual.ROOT / "CONTRIBUTING.md").read_text(), "Add a game")


def blocks(language):
    return manual.blocks(GUIDE, language)


def install(site, name, group, *entries):
    info = site / f"{name}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("\n".join([f"[{group}]", *entries]))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Has the guide's package, and one whose games are broken."""
    site = tmp_path / "site-packages"
    (site / "my_games").mkdir(parents=True)
    (site / "my_games/__init__.py").touch()
    shutil.copy(football.__file__, site / "my_games/penalties.py")
    ((group, entries),) = json.loads(blocks("py")[0].partition("=")[2].rstrip(")\n")).items()
    install(site, "my_games", group, *entries)
    broken = ("golf = absent:GOLF", "darts = math:pi", "stage = math:pi")
    install(site, "broken_games", group, *broken)
    monkeypatch.syspath_prepend(site)
    return site


def test_the_guides_code_is_footballs_and_both_stay_short():
    source = Path(football.__file__).read_text()
    pieces = [piece for block in blocks("python") for piece in re.split(r" *\.\.\.\n", block)]
    assert len(pieces) > 5
    for piece in pieces:
        assert piece in source
    assert len(GUIDE.splitlines()) < 100
    assert len(source.splitlines()) < 200


def test_the_game_is_known_to_mocap_play_and_to_show_files(site, data, tmp_path, capsys):
    clip = str(data / "cmu/bvh/10_03.daz.bvh.xz")
    words = [clip if word == "kick.bvh" else word for word in shlex.split(blocks("sh")[0])]
    assert main(words[1:]) == 0
    assert " kick " in capsys.readouterr().out
    (tmp_path / "show.yaml").write_text(blocks("yaml")[0])
    (game,) = load_show(tmp_path / "show.yaml").worlds["mocap"].games
    assert (game.type, game.settings.kick_speed) == ("penalties", 4)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("golf", "No module named 'absent'"),
        ("darts", "is not a mocap_sports.game.GameType"),
        ("stage", "needs another name"),
        ("penalty", "did you mean 'penalties'"),
    ],
)
def test_a_broken_game_gets_one_line(site, capsys, game, cause):
    assert main(["play", game, "a.bvh"]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_node_runs_it_and_offers_its_command(site, processes, probe, world):
    from mocap_msgs.srv import ForPerformer

    path = os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", path)
        processes.node("mocap_sports", "sports", world, game="penalties")
    assert wait_for(probe.create_client(ForPerformer, "sports/fetch").service_is_ready)
