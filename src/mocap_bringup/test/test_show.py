import re
from pathlib import Path

import pytest

from mocap_bringup.cli import main
from mocap_bringup.graph import nodes_of
from mocap_bringup.show import load_show
from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_drivers.catalog import DRIVERS

PACKAGE = Path(__file__).parents[1]

SHOW = """\
version: 1
sources:
  - {type: xsens, port: 9763}
  - type: bvh
    file: takes/dance.bvh
    performer: 06_14
    loop: yes
    position: [1, -2, 0]
games:
  - {type: basketball, players: [06_14, no, Zoë], assist: 0.5}
worlds:
  rehearsal:
    sources: [scripted]
gateway: {port: 3100}
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "show.yaml").write_bytes(text.encode(encoding))
        return load_show(tmp_path / "show.yaml")

    return load


def names(show):
    return [source.settings.name for source in show.sources]


def test_names_stay_text_and_paths_start_at_the_file(load, tmp_path):
    show = load(SHOW)
    assert list(show.worlds) == ["mocap", "rehearsal"]
    clip = show.worlds["mocap"].sources[1].settings
    assert (clip.performer, clip.loop, clip.position) == ("06_14", True, (1, -2, 0))
    assert clip.file == tmp_path / "takes" / "dance.bvh"
    assert show.worlds["mocap"].games[0].settings.players == ("06_14", "no", "Zoë")
    assert (show.gateway.port, show.ros_network) == (3100, False)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (SHOW, "utf-8-sig"),
        (SHOW, "utf-16"),
        (SHOW.replace("\n", "\r\n"), "utf-8"),
        (f"---\n{SHOW}---\n", "utf-8"),
        (SHOW.replace("sources", "Sources").replace("type: bvh", "TYPE: BVH"), "utf-8"),
        (SHOW.replace(" ", "\xa0"), "utf-8"),
    ],
    ids=["bom", "utf-16", "crlf", "document marks", "letter case", "no-break spaces"],
)
def test_the_way_it_was_saved_makes_no_difference(load, text, encoding):
    assert load(text, encoding) == load(SHOW)


def test_anchors_share_settings_and_empty_values_are_defaults(load):
    show = load(
        "sources:\n- &suit {type: xsens, yaw: 90}\n- {<<: *suit, port: 9764}\n"
        "games:\ngateway:\n  secret_file: null\n"
    )
    assert [(s.port, s.settings.yaw) for s in show.sources] == [(9763, 90), (9764, 90)]
    assert show.gateway.secret_file is None


def test_the_default_world_exists_unless_only_others_are_declared(load):
    assert list(load("gateway: {port: 3100}").worlds) == ["mocap"]
    assert list(load("worlds: {Studio: , hall: }").worlds) == ["Studio", "hall"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("gateway: {}\nsorces: []", 2, "unknown key 'sorces'; did you mean 'sources'?"),
        ("sources:\n- type: xsens\n  prot: 1", 3, "unknown key 'prot'; did you mean 'port'?"),
        ("sources:\n- type: xsens\n  prot:", 3, "did you mean 'port'?"),
        ("sources:\n- yaw: 1\n  type: xsense", 3, "did you mean 'xsens'?"),
        ("sources:\n- typ: xsens", 2, "did you mean 'type'?"),
        ("outputs: [vmc]\nsources: [vmc]", 2, "an output sends to port 39539"),
        ("outputs: [vrchta]", 1, "did you mean 'vrchat'"),
        ("sources:\n- port: 1", 2, "a source needs a type"),
        ("sources:\n- type: bvh", 2, "file is missing"),
        ("games: [basketbal]", 1, "did you mean 'basketball'?"),
        ("worlds:\n  a:\n    gmes: []", 3, "did you mean 'games'?"),
        ("gateway:\n  port: 70000", 2, "port: must be at most 65535"),
        ("\ngateway:\n  host: 0.0.0.0", 2, "without tokens"),
        ("sources:\n  type: xsens", 1, "sources is a list"),
        ("gateway: 3000", 1, "'key: value' pairs, not as '3000'"),
        ("sources: []\n\nsources: []", 3, "'sources' is already on line 1"),
        ("sources: []\nSources: []", 2, "'sources' is already on line 1"),
        (
            "sources:\n- xsens\nworlds:\n  b:\n    sources: [xsens]",
            5,
            "port 9763 is already on line 2",
        ),
        ("sources:\n- {type: xsens, name: a}\n- {type: scripted, name: a}", 3, "'a' is already on"),
        ("games:\n- basketball\n- basketball", 3, "basketball is already on line 2"),
        ("sources: []\nworlds:\n  mocap: {}", 3, "already make the world 'mocap'"),
        ("worlds:\n  2nd stage: {}", 2, "cannot be a world's name"),
        ("cast: []\nversion: 2", 2, "this show is version 2"),
        ("sources:\n\t- xsens", 2, "tab"),
        ("sources:\n- {type: xsens\n- bvh", 3, "from line 2"),
        ("sources: []\n---\ngames: []", 3, "second document"),
        ("\nsources: [\x07]", 2, "is not allowed"),
        ("sources: &a [*a]", 1, "nested too deeply"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, cause):
    with pytest.raises(MocapError, match=rf"show.yaml:{line}: .*{re.escape(cause)}") as error:
        load(text)
    assert "\n" not in str(error.value)


def test_an_empty_or_enormous_show_is_refused(load):
    with pytest.raises(MocapError, match="is empty"):
        load("# nothing yet\n")
    with pytest.raises(MocapError, match="nested too deeply"):
        load("sources: " + "[" * 2000)
    doubling = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
    with pytest.raises(MocapError, match="more than 100000 values"):
        load("a0: &a0 x\n" + doubling)


def test_default_names_are_unique_and_do_not_depend_on_the_order(load):
    sources = ["xsens", "{type: bvh, file: a/06_14.bvh.xz}", "{type: scripted, act: shoot}"]
    assert names(load(f"sources: [{', '.join(sources)}]")) == ["xsens_9763", "06_14", "shoot"]
    assert names(load(f"sources: [{', '.join(sources[::-1])}]")) == ["shoot", "06_14", "xsens_9763"]
    twins = load("sources: [scripted, scripted, {type: xsens, name: walk}]")
    assert names(twins) == ["walk_2", "walk_3", "walk"]


def test_every_world_gets_its_own_nodes_and_one_relay_serves_them(load):
    nodes = nodes_of(load(SHOW), Path("/state"))
    always = ("stage", "recorder", "replayer", "body")
    assert [(node.world, node.executable) for node in nodes] == [
        *[("mocap", name) for name in ("relay", *always, "sports", "xsens", "bvh")],
        *[("rehearsal", name) for name in (*always, "scripted")],
    ]
    own = {"worlds": ["mocap", "rehearsal"], "wait_for_cast": True, "state_folder": "/state"}
    assert nodes[0].parameters == {"port": 3100, **own}
    assert Path(nodes[5].parameters["state_file"]).parent == Path("/state")
    assert settings.load(DRIVERS["bvh"], nodes[7].parameters) == load(SHOW).sources[1].settings


def test_any_source_name_gives_a_node_name_of_its_own(load):
    awkward = ["Zoë B.", "zoe-b", "06_14", "舞", "踊", "stage"]
    items = ", ".join(f"{{type: scripted, name: {name}}}" for name in awkward)
    nodes = nodes_of(load(f"sources: [{items}]"), Path())
    expected = ["zoe_b", "zoe_b_2", "scripted_06_14", "scripted", "scripted_2", "stage_2"]
    assert [node.name for node in nodes[5:]] == expected


@pytest.mark.parametrize("content", [None, "HIERARCHY\nROOT Hips\n{\n  OFFSET 0 zero 0\n"])
def test_check_names_a_missing_or_broken_recording(load, tmp_path, capsys, content):
    load("sources:\n- xsens\n- {type: bvh, file: dance.bvh}")
    if content:
        (tmp_path / "dance.bvh").write_text(content)
    assert main(["check", str(tmp_path / "show.yaml")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "show.yaml:3: " in line
    assert "dance.bvh" in line


@pytest.mark.parametrize("show", sorted(PACKAGE.glob("shows/*.yaml")), ids=lambda path: path.stem)
def test_the_example_shows_are_valid(show, capsys):
    assert main(["check", str(show)]) == 0
    said = capsys.readouterr().out
    assert said.count("\n  source ") == len(load_show(show).sources)
    assert said.endswith("is valid\n")


def test_the_shows_in_the_manual_load(load):
    manual = (PACKAGE.parents[1] / "docs" / "shows.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert examples
    for example in examples:
        assert load(example).sources
