"""docs/research.md, and the nodes that it starts from a show file."""

import re
from pathlib import Path

from mocap_bringup.graph import nodes_of, with_rviz_nodes
from mocap_bringup.show import load_show
from mocap_sports import football
from mocap_sports.basketball import court
from mocap_sports.boxing import spawn
from mocap_viz import scenery


def example(language):
    page = (Path(__file__).parents[3] / "docs" / "research.md").read_text()
    (text,) = re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)
    return text


def viz_nodes(show):
    return [node for node in nodes_of(show, Path()) if node.package == "mocap_viz"]


def test_a_show_file_starts_the_nodes_and_rviz_adds_only_what_is_missing(tmp_path):
    file = tmp_path / "show.yaml"
    file.write_text(example("yaml"))
    nodes = viz_nodes(load_show(file))
    assert [node.name for node in nodes] == ["markers", "tf", "joint_states", "joint_pose"]
    assert nodes[-1].parameters == {"performer": "Ada"}
    file.write_text("worlds: {first: {viz: [{type: tf, rate: 10}]}, second: {}}")
    nodes = viz_nodes(with_rviz_nodes(load_show(file)))
    assert [(node.world, node.name, node.parameters) for node in nodes] == [
        ("first", "tf", {"rate": 10}),
        ("first", "markers", {}),
    ]


def test_rviz_draws_the_sizes_that_the_games_play_by():
    sizes = {
        court: ("RING_HEIGHT", "RING_RADIUS", "BOARD_X", "THREE_POINT_RADIUS", "THREE_POINT_SIDE"),
        spawn: ("HALF_RING",),
        football: ("POST_Y", "BAR_Z", "NET_X"),
    }
    for game, names in sizes.items():
        for name in names:
            assert getattr(scenery, name) == getattr(game, name), name
