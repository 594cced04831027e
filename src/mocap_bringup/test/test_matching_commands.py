"""`mocap train matching` and `mocap bench body`."""

import json

import pytest

from harness.needs import missing
from mocap_bringup.cli import main


@pytest.fixture(autouse=True)
def scikit_learn():
    try:
        import sklearn  # noqa: F401
    except ImportError:
        missing("scikit-learn")


def test_a_database_built_into_the_cache_is_found_and_measured(data, capsys):
    clip = str(data / "accad/bvh/Female1_B01_StandToWalk.bvh")
    bench = ["bench", "body", "--json", "--method", "matching", "--frames", "10", "--clips", clip]
    assert main(bench) == 2
    assert "mocap train matching" in capsys.readouterr().err
    assert main(["train", "matching", clip, "--episodes", "10"]) == 0
    capsys.readouterr()

    status = main([*bench, "--only"])
    checks = json.loads(capsys.readouterr().out)["checks"]
    judged = [check for check in checks if check["target"]]
    assert [check["name"].split(":")[0] for check in judged] == ["matching"] * 2
    assert all(check["value"] > 0 for check in judged)
    assert status == (0 if all(check["ok"] for check in judged) else 1)


def test_building_needs_recordings_and_spares_other_files(tmp_path, capsys):
    assert main(["train", "matching"]) == 2
    assert "run mocap data first" in capsys.readouterr().err
    (tmp_path / "take.npz").write_text("precious")
    assert main(["train", "matching", str(tmp_path), "--out", str(tmp_path / "take.npz")]) == 2
    assert "not a database" in capsys.readouterr().err
    assert (tmp_path / "take.npz").read_text() == "precious"
