"""A show file's `cast` and `cues`."""

import re
from pathlib import Path

import pytest

from mocap_bringup.cli import main
from mocap_bringup.graph import nodes_of
from mocap_bringup.show import load_show
from mocap_core import settings
from mocap_stage.settings import StageSettings


def stage_of(file, run_folder):
    (node,) = (node for node in nodes_of(load_show(file), run_folder) if node.name == "stage")
    return settings.load(StageSettings, node.parameters)


def test_the_manuals_cast_reaches_the_stage_and_is_saved_beyond_the_run(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "casting.md").read_text()
    for name in ("one.yaml", "other.yaml"):
        (tmp_path / name).write_text(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)[0])
    stage = stage_of(tmp_path / "one.yaml", Path("/monday"))
    assert [(role.name, role.yaw) for role in stage.roles()] == [("Hamlet", 0), ("Ghost", 180)]
    assert (stage.cues, stage.folder) == (("lights up", "blackout"), tmp_path)
    assert stage.cast_file == stage_of(tmp_path / "one.yaml", Path("/tuesday")).cast_file
    assert stage.cast_file != stage_of(tmp_path / "other.yaml", Path("/monday")).cast_file


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cast:\n- {name: A}\n- {name: a}", ":3: the role 'a' is already on line 2"),
        ("cast:\n- {name: A, id: 1}", ":2: an id needs its source"),
        ("cast:\n- {performer: Ada}", ":2: name is missing"),
        ("cast:\n- {name: A, understudy: bow.bvh}", "the understudy 'bow.bvh' is not"),
        ("cues: [{a: b}]", ":1: cues: expected one value"),
    ],
)
def test_check_names_a_mistake(tmp_path, capsys, text, cause):
    (tmp_path / "show.yaml").write_text(text)
    assert main(["check", str(tmp_path / "show.yaml")]) == 2
    assert cause in capsys.readouterr().err
