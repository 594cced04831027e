"""`mocap eval body` and `mocap train body`."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from harness.exporters import EXPORTERS, stroll
from harness.needs import missing
from mocap_body.learned import model
from mocap_bringup.cli import main


@pytest.fixture(autouse=True)
def takes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "takes").mkdir()
    (tmp_path / "takes/walk.bvh").write_text(EXPORTERS["brekel"].bvh(stroll(40)))
    (tmp_path / "takes/notes.csv").write_text("take,comment\n")


def evaluate(capsys, *arguments):
    assert main(["eval", "body", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_default_method_leads_and_the_others_follow(capsys):
    report = evaluate(capsys, "takes")
    assert list(report["methods"]) == ["learned", "procedural"]
    for key in ("mpjpe_cm", "lower_cm", "jitter_ratio", "foot_slide_cm_s"):
        assert report[key] == report["methods"]["learned"][key]
    moved = evaluate(capsys, "takes", "--method", "learned", "--place", "30", "-40", "135")
    assert moved["mpjpe_cm"] == pytest.approx(report["mpjpe_cm"], abs=0.01)


def test_it_prints_a_table_draws_pictures_and_says_what_it_left_out(capsys):
    assert main(["eval", "body", "takes", "--plot", "plot.png", "--strip", "strip.png"]) == 0
    printed = capsys.readouterr()
    assert "Hips and legs" in printed.out
    assert "notes.csv" in printed.err
    assert "mocap train matching" in printed.err
    for picture in ("plot.png", "strip.png"):
        assert (np.ptp(imread(picture)[..., :3], axis=-1) > 0.5).mean() > 0.003


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("eval body takes/notes.csv", "not a motion file"),
        ("eval body takes/walk.bvh --method matching", "mocap train matching"),
        ("eval body takes/walk.bvh --method learned --model takes/walk.bvh", "not a model"),
        ("eval body empty", "holds no"),
        ("train body takes --out takes/walk.bvh", "so that it is not lost"),
        ("train body takes --out nowhere/model.npz", "cannot write"),
        ("train body takes/walk.bvh --skip-frames 38", "nothing to train on"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, capsys, command, cause):
    (tmp_path / "empty").mkdir()
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.timeout(300)
def test_a_model_trained_on_a_folder_of_bvh_files_can_be_used(capsys, monkeypatch):
    try:
        import optax  # noqa: F401
    except ImportError:
        missing("optax")
    # For a few steps, an optimising compiler takes far longer than it saves.
    monkeypatch.setenv("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
    command = [sys.executable, "-m", "mocap_bringup", "train", "body", "takes", "--steps", "4"]
    subprocess.run(command, check=True, timeout=280)
    errors = [
        evaluate(capsys, "takes", "--method", "learned", *choice)["mpjpe_cm"]
        for choice in (["--model", "body-model.npz"], [])
    ]
    assert "step 4 of 4" in model.load(Path("body-model.npz")).about
    assert errors[0] != errors[1]
    assert errors[0] < 30


@pytest.mark.parametrize("command", ["check", "run"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{method: matching}", "mocap train matching FOLDER"),
        ("{method: matching, database: takes/walk.bvh}", "mocap train matching"),
        ("{model: ours.npz}", "mocap train body --out"),
        ("{model: takes/walk.bvh}", "not a model"),
    ],
)
def test_a_show_whose_method_cannot_start_is_refused(monkeypatch, capsys, command, body, cause):
    monkeypatch.setattr("mocap_bringup.commands.run.exit_on_signal", lambda: None)
    Path("show.yaml").write_text(f"body: {body}\n")
    assert main([command, "show.yaml"]) == 2
    assert cause in capsys.readouterr().err


def test_a_file_that_the_shows_method_does_not_use_may_be_missing():
    Path("show.yaml").write_text("body: {method: procedural, model: a.npz, database: b.npz}\n")
    assert main(["check", "show.yaml"]) == 0
