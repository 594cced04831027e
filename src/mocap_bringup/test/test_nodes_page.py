"""docs/nodes.md, against the nodes themselves. MOCAP_UPDATE_DOCS=1 rewrites its tables."""

import contextlib
import os
import re
import socket
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import DescribeParameters, ListParameters

from harness.needs import free_port
from harness.processes import wait_for
from mocap_core import settings
from mocap_drivers.catalog import DRIVERS
from mocap_sports import catalog

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "nodes.md"
ROS_OWN = re.compile(r"/rosout|/parameter_events|.*/(\w+_parameter\w*|get_type_description)")
UNSAID = re.compile(r"mocap_msgs/|msg/|srv/")
SECTION = re.compile(r"(<!-- (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
PAGES = {
    "xsens": "drivers.md",
    "vmc_out": "outputs.md",
    "vrchat_out": "outputs.md",
    "stage": "casting.md",
    "recorder": "takes.md",
    "replayer": "takes.md",
    "boxing": "sports.md",
    "football": "sports.md",
    "relay": "gateway.md",
    **dict.fromkeys(("markers", "tf", "joint_states", "joint_pose"), "research.md"),
}
"""Where a node is described, if not on a page of its own name."""


def needed(tmp_path):
    """Each node to start, by its heading, with the parameters that it cannot do without."""
    return {
        "mocap_drivers xsens": {"port": free_port(socket.SOCK_DGRAM)},
        "mocap_drivers gestures": {"file": tmp_path / "gestures.npz"},
        "mocap_drivers vmc_out": {},
        "mocap_drivers vrchat_out": {},
        "mocap_body body": {},
        **{f"mocap_sports sports {game}": {"game": game} for game in catalog.names()},
        **{f"mocap_stage {node}": {} for node in ("stage", "recorder", "replayer")},
        "mocap_stage props": {"props": ['{"name": "crate"}']},
        "mocap_relay relay": {"port": free_port()},
        **{f"mocap_viz {node}": {} for node in ("markers", "tf", "joint_states")},
        "mocap_viz joint_pose": {"performer": "Ada"},
    }


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines) if rows else ""


def page_of(title):
    name = title.split()[-1]
    return PAGES.get(name, f"{name}.md")


def undocumented(names, *pages):
    text = "".join((PAGE.parent / page).read_text() for page in pages)
    return [name for name in names if not re.search(rf"`{name}[`:]", text)]


def tables(connections):
    """From each node's rows of verb, name, type and QoS. A topic's QoS is its writers'."""
    rows = [row for own in connections.values() for row in own]
    topics = {
        name: (kind, qos)
        for wanted in ("reads", "writes")
        for verb, name, kind, qos in rows
        if verb == wanted
    }
    assert all(topics[name] == (kind, qos) for verb, name, kind, qos in rows if verb == "writes")

    def mention(verb, name, kind, qos):
        if verb == "serves":
            return f"{name} ({kind})"
        assert kind == topics[name][0]
        return name if qos == topics[name][1] else f"{name} ({qos})"

    def cell(own, verb):
        usual = ["writes", "`/diagnostics`"]
        return ", ".join(mention(*row) for row in own if row[0] == verb and row[:2] != usual)

    nodes = [
        [
            re.sub(r"^\S+ \S+", rf"[`\g<0>`]({page_of(title)})", title),
            *(cell(own, verb) for verb in ("reads", "writes", "serves")),
        ]
        for title, own in connections.items()
    ]
    return {
        "nodes": table(["Node", "Reads", "Writes", "Serves"], nodes),
        "topics": table(["Topic", "Type", "QoS"], [[n, *topics[n]] for n in sorted(topics)]),
    }


def connections(probe, name, space):
    rows = []
    for verb, topics, endpoints in (
        (
            "reads",
            probe.get_subscriber_names_and_types_by_node,
            probe.get_subscriptions_info_by_topic,
        ),
        ("writes", probe.get_publisher_names_and_types_by_node, probe.get_publishers_info_by_topic),
    ):
        for topic, _ in sorted(topics(name, space)):
            for each in endpoints(topic):
                if each.node_namespace == space:
                    qos = each.qos_profile
                    words = [qos.reliability.name, qos.durability.name.replace("VOLATILE", "")]
                    kind = ", ".join(filter(None, words)).lower().replace("_", "-")
                    rows.append((verb, topic, each.topic_type, kind))
    services = sorted(probe.get_service_names_and_types_by_node(name, space))
    rows += [("serves", service, kind, "") for service, (kind,) in services]
    return [
        [verb, f"`{path.removeprefix(space + '/')}`", f"`{UNSAID.sub('', kind)}`", qos]
        for verb, path, kind, qos in dict.fromkeys(rows)
        if not ROS_OWN.fullmatch(path)
    ]


def parameters(probe, node):
    def ask(kind, service, **request):
        client = probe.create_client(kind, f"{node}/{service}")

        def answer():
            return client.wait_for_service(1) and client.call(kind.Request(**request), 2)

        return wait_for(answer, f"{node}/{service}", 60)

    names = ask(ListParameters, "list_parameters").result.names
    names = [
        name for name in names if name not in ("use_sim_time", "start_type_description_service")
    ]
    described = ask(DescribeParameters, "describe_parameters", names=names).descriptors
    assert all(each.description for each in described), node
    return names


@pytest.mark.timeout(300)
def test_each_node_runs_alone_reports_its_health_and_is_as_the_page_says(
    processes, probe, world, tmp_path
):
    reporting = {}
    probe.create_subscription(
        DiagnosticArray,
        "/diagnostics",
        lambda report: reporting.update(
            {each.name.split("/")[1]: each.name for each in report.status}
        ),
        100,
    )
    spaces = {title: f"{world}_{number}" for number, title in enumerate(needed(tmp_path))}
    for title, given in needed(tmp_path).items():
        processes.node(*title.split()[:2], spaces[title], **given)
    wait_for(lambda: set(spaces.values()) <= set(reporting), "every node's diagnostics", 120)
    shared = {"xsens": ["devices/xsens.md"], "basketball": ["sports.md"]}
    unexplained = [
        (title, name)
        for title, space in spaces.items()
        for name in undocumented(
            parameters(probe, reporting[space]),
            *("nodes.md", page_of(title), *shared.get(title.split()[-1], [])),
        )
    ]

    def true_page():
        true = tables(
            {
                title: connections(probe, reporting[space].rpartition("/")[2], f"/{space}")
                for title, space in spaces.items()
            }
        )
        page = SECTION.sub(lambda found: found[1] + true.pop(found[2]) + found[3], PAGE.read_text())
        assert not true, "these have no section"
        return page

    if os.environ.get("MOCAP_UPDATE_DOCS"):
        PAGE.write_text(true_page())
    with contextlib.suppress(pytest.fail.Exception):  # Discovery may lag; the assert tells more
        wait_for(lambda: true_page() == PAGE.read_text(), timeout=15)
    assert true_page() == PAGE.read_text()
    assert unexplained == []


@pytest.mark.parametrize("driver", DRIVERS)
def test_each_drivers_settings_are_on_its_page(driver):
    """They all run the very same node as `xsens`."""
    own = {"bvh": "motion-files.md", "scripted": "drivers.md"}.get(driver, f"devices/{driver}.md")
    assert undocumented(settings.fields(DRIVERS[driver]), "drivers.md", own) == []


def test_every_executable_is_on_the_page(tmp_path):
    packages = [setup.parent.name for setup in ROOT.glob("src/*/setup.py")]
    installed = {
        (package, program.name)
        for package in packages
        for program in Path(get_package_prefix(package), "lib", package).glob("*")
    }
    listed = {tuple(title.split()[:2]) for title in needed(tmp_path)}
    listed |= {("mocap_drivers", driver) for driver in DRIVERS}
    assert installed - {("mocap_bringup", "mocap")} == listed
