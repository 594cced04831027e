"""`mocap train shots` and `mocap eval sports`."""

import json

import numpy as np
import pytest

from mocap_bringup.cli import main
from mocap_core.motion_files import write_motions
from mocap_sports.training import examples
from mocap_sports.training.scripted import scripted_shot


@pytest.fixture(autouse=True)
def no_data(monkeypatch):
    monkeypatch.delenv("MOCAP_DATA", raising=False)


def test_a_model_from_own_labels_finds_the_shot(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(examples, "SCRIPTED_SHOTS", 15)
    monkeypatch.chdir(tmp_path)
    motion, release_s = scripted_shot(np.random.default_rng(3))
    write_motions(tmp_path / "mine.csv", [motion])
    (tmp_path / "labels.csv").write_text(f"clip,event,time\nmine.csv,shot_release,{release_s}")
    assert main(["train", "shots", "--labels", "labels.csv"]) == 0
    capsys.readouterr()
    chosen = ["--set", "model=shots.json", "--set", "detector=network"]
    assert main(["play", "basketball", "mine.csv", "--json", *chosen]) == 0
    first = json.loads(capsys.readouterr().out.splitlines()[0])
    assert (first["event"], first["time"]) == ("shot", pytest.approx(release_s, abs=0.15))


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("train shots", "give --labels"),
        ("train shots absent", "holds no corpus"),
        ("train shots --labels a.csv --out a.csv", ".json"),
        ("train shots --labels a.csv --out absent/a.json", "no folder"),
        ("eval sports", "MOCAP_DATA"),
        ("eval sports absent", "holds no corpus"),
    ],
)
def test_bad_input_gets_one_line(capsys, command, cause):
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
