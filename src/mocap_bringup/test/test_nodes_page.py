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
from mocap_drivers.settings import SourceSettings
from mocap_sports import catalog

ROOT = Path(__file__).parents[3]
PAGE = ROOT / "docs" / "nodes.md"
ROS_OWN = re.compile(r"/rosout|/parameter_events|.*/(\w+_parameter\w*|get_type_description)")
SECTION = re.compile(r"(<!-- (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)
OTHER_DRIVERS = [driver for driver in DRIVERS if driver != "xsens"]
"""They run the very same node, so only their settings are listed."""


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


def parameter_table(rows):
    return table(["Parameter", "Meaning"], [[f"`{name}`", about] for name, about in rows])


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
        [verb, f"`{path.removeprefix(space + '/')}`", f"`{re.sub('/(msg|srv)/', '/', kind)}`", qos]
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
    return [(each.name, each.description) for each in described]


def own_settings(driver):
    common = settings.fields(SourceSettings)
    fields = settings.fields(DRIVERS[driver]).items()
    return [(key, field.metadata["description"]) for key, field in fields if key not in common]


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
    described = {title: parameters(probe, reporting[space]) for title, space in spaces.items()}

    def true_page():
        tables = {
            f"driver {driver}": parameter_table(own_settings(driver)) for driver in OTHER_DRIVERS
        }
        for title, space in spaces.items():
            rows = connections(probe, reporting[space].rpartition("/")[2], f"/{space}")
            parts = table(["", "Name", "Type", "QoS"], rows), parameter_table(described[title])
            tables[title] = "\n".join(filter(None, parts))
        page = SECTION.sub(
            lambda found: found[1] + tables.pop(found[2]) + found[3], PAGE.read_text()
        )
        assert not tables, "these have no section"
        return page

    if os.environ.get("MOCAP_UPDATE_DOCS"):
        PAGE.write_text(true_page())
    with contextlib.suppress(pytest.fail.Exception):  # Discovery may lag; the assert tells more
        wait_for(lambda: true_page() == PAGE.read_text(), timeout=15)
    assert true_page() == PAGE.read_text()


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
