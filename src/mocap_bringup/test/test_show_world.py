"""A show file's venue, props and assets."""

import json
import re
from pathlib import Path

import pytest

from mocap_bringup.cli import main
from mocap_bringup.graph import nodes_of
from mocap_bringup.show import load_show
from mocap_relay.venue import read_venues
from mocap_stage.props.settings import PropsSettings

SHOW = """\
venue: {stage: hall.glb, seat_rows: 2, avatars: {Zoë: fox.vrm}, spawns: [[7, 0, 0, 180]]}
props: [{name: 007, position: [4, 0, 1], model: out.glb}, cup]
worlds: {bare: }
gateway: {assets: art}
"""


@pytest.fixture
def check(tmp_path, capsys):
    def check(text):
        (tmp_path / "show.yaml").write_text(text)
        return main(["check", str(tmp_path / "show.yaml")]), capsys.readouterr().err

    return check


def test_the_nodes_get_the_venue_and_props_and_a_missing_asset_only_warns(check, tmp_path):
    (tmp_path / "art").mkdir()
    (tmp_path / "art" / "hall.glb").touch()
    (tmp_path / "art" / "out.glb").symlink_to(tmp_path / "show.yaml")
    status, said = check(SHOW)
    assert status == 0
    assert re.findall(r"warning: the asset (\S+) is (not in|a link)", said) == [
        ("fox.vrm", "not in"),
        ("out.glb", "a link"),
    ]
    show = load_show(tmp_path / "show.yaml")
    nodes = {(node.world, node.name): node.parameters for node in nodes_of(show, tmp_path)}
    world, relay = show.worlds["mocap"], nodes["mocap", "relay"]
    assert (relay["assets"], ("bare", "props") in nodes) == (str(tmp_path / "art"), False)
    assert read_venues(relay["venues"], relay["worlds"]) == {"mocap": world.venue}
    props = PropsSettings(props=nodes["mocap", "props"]["props"]).declared()
    assert [(prop.name, prop.position) for prop in props] == [
        ("007", (4, 0, 1)),
        ("cup", (0, 0, 1)),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHOW, "assets must be a folder"),
        ("venue: {stage: hall.glb}", "names hall.glb, but no asset folder"),
        ("props: [{name: a, model: a.glb}]", "names a.glb, but no asset folder"),
        ("props: [{name: a, model: ../a.glb}]", ":1: model: '../a.glb' must be a path inside"),
        ("props:\n- a\n- a", ":3: the prop 'a' is already on line 2"),
        ("props:\n- name: a\n  colour: #ff0000", ":3: colour: write"),
        ("props: [{name: a, color: red}]", "did you mean 'colour'"),
        ("props: [{name: a, size: 0}]", "size: must be at least"),
        ("props: [{name: a, scale: [2, 3]}]", "on either side of 1"),
        (f"props: {json.dumps(list(map(str, range(257))))}", "at most 256 props"),
        ("sources: [{type: scripted, name: '@audience'}]", "@audience names the audience"),
        ("sources: [{type: scripted, performer: 'my@audience'}]", "@audience names the audience"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(check, text, cause):
    status, said = check(text)
    assert (status, cause in said) == (2, True), said


def test_the_props_in_the_manual_are_valid(check, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "props.md").read_text()
    (example,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "assets").mkdir()
    assert check(example)[0] == 0
