"""`mocap run`, with real nodes."""

import os
import re
import signal
import socket
import sys
import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from harness.needs import free_port
from harness.processes import wait_for
from harness.shows import Watcher, children, is_running, node_process
from mocap_bringup.cli import main
from mocap_bringup.domain import claim_domain
from mocap_bringup.show import Show, World
from mocap_core.errors import MocapError
from mocap_core.ros import qos, topics
from mocap_msgs.msg import Score

UP = "The show is at"


@pytest.fixture
def start(processes, tmp_path):
    """Runs a show on a free port. The process has the page's `url`."""

    def start(text, *options):
        port = free_port()
        file = tmp_path / f"show-{port}.yaml"
        file.write_text(f"{text}\ngateway: {{port: {port}}}\n", encoding="utf-8")
        show = processes.mocap("run", file, *options)
        show.url = f"http://127.0.0.1:{port}"
        return show

    return start


def assert_ends_cleanly(show, stop):
    nodes = children(show)
    asked = time.monotonic()
    stop()
    assert show.wait(10) == 0
    assert time.monotonic() - asked < 2
    assert [node for node in nodes if is_running(node)] == []
    assert "Traceback" not in show.output
    assert "restarting" not in show.output


def ctrl_c(show):
    os.killpg(show.pid, signal.SIGINT)


@pytest.mark.parametrize("stop", [ctrl_c, lambda show: show.terminate()], ids=["ctrl-c", "sigterm"])
def test_a_signal_during_start_up_ends_everything(start, stop):
    show = start("sources: [scripted]")
    wait_for(lambda: len(children(show)) >= 2, "the first nodes")
    assert_ends_cleanly(show, lambda: stop(show))


def test_worlds_and_shows_do_not_mix(start, processes, probe, world):
    def cast(name):
        return f"{{sources: [{{type: scripted, performer: {name}}}]}}"

    # Names that YAML, JSON or a command line could spoil
    first = start(f"worlds:\n  {world}: {cast('1e3')}\n  {world}_b: {cast('Zoë 🏀')}")
    first.wait_for_output(UP, timeout=60)
    second = start(f"worlds:\n  {world}: {cast('no')}")
    second.wait_for_output(UP, timeout=60)
    assert "ROS_DOMAIN_ID=" in second.output
    pages = {"1e3": first.url, "Zoë 🏀": f"{first.url}/?world={world}_b", "no": second.url}
    watchers = {name: Watcher(processes, url) for name, url in pages.items()}
    wait_for(lambda: all(each.frames() for each in watchers.values()), "everyone", timeout=60)
    counts = {watcher: len(watcher.frames()) + 30 for watcher in watchers.values()}
    wait_for(lambda: all(len(each.frames()) > count for each, count in counts.items()), "frames")
    assert {name: each.performers() for name, each in watchers.items()} == {n: {n} for n in pages}
    assert_ends_cleanly(second, second.terminate)
    assert_ends_cleanly(first, lambda: ctrl_c(first))


def test_killed_nodes_restart_and_the_show_goes_on(start, processes, probe, world):
    scores = []
    probe.create_subscription(Score, topics.SCORE, scores.append, qos.FACT_READER)
    show = start(
        f"worlds:\n  {world}:\n    sources: [{{type: scripted, act: shoot}}]\n"
        "    games: [{type: basketball, assist: 1}]"
    )
    show.wait_for_output(UP, timeout=60)
    watcher = Watcher(processes, show.url)
    wait_for(lambda: watcher.events("basket"), "a basket", timeout=60)
    assert_no_node_reads_what_it_writes(probe, world, count=5)

    for name in ("basketball", "relay"):
        node_process(show, name).kill()
        show.wait_for_output(f"[{name}] ended by signal 9")
    killed = time.time()

    def later_baskets():
        return [basket for basket in watcher.events("basket") if basket["time"] > killed]

    assert wait_for(later_baskets, "a basket after the restart", timeout=60)[0]["total"] >= 4
    points = [sum(score.points) for score in scores]
    assert points == sorted(points)

    nodes = children(show)
    show.kill()
    wait_for(lambda: not any(map(is_running, nodes)), "the orphans to end", timeout=10)


def assert_no_node_reads_what_it_writes(probe, world, count):
    def nodes():
        found = probe.get_node_names_and_namespaces()
        return [node for node in found if node[1] == f"/{world}" and node[0] != "probe"]

    wait_for(lambda: len(nodes()) >= count, "discovery")
    for node in nodes():
        written = {topic for topic, _ in probe.get_publisher_names_and_types_by_node(*node)}
        read = {topic for topic, _ in probe.get_subscriber_names_and_types_by_node(*node)}
        assert written
        # Every node writes /diagnostics, and the relay shows it to operators.
        shared = {"/parameter_events", *(["/diagnostics"] if node[0] == "relay" else [])}
        assert written & read <= shared, node


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["tcp", "udp"])
def test_a_busy_port_is_named(processes, tmp_path, kind):
    with socket.socket(type=kind) as owner:
        owner.bind(("127.0.0.1", 0))
        busy = owner.getsockname()[1]
        page, suit = free_port(), free_port(socket.SOCK_DGRAM)
        page, suit = (busy, suit) if kind == socket.SOCK_STREAM else (page, busy)
        file = tmp_path / "show.yaml"
        file.write_text(f"sources: [{{type: xsens, port: {suit}}}]\ngateway: {{port: {page}}}")
        show = processes.mocap("run", file)
        assert show.wait(30) == 2
    assert re.fullmatch(rf"mocap: ... port {busy} is already in use.*\n", show.output)


def test_a_node_that_refuses_to_start_ends_the_show(processes, tmp_path):
    (tmp_path / "cert.pem").write_text("not a certificate")
    file = tmp_path / "show.yaml"
    file.write_text(f"gateway: {{port: {free_port()}, certificate: cert.pem}}")
    show = processes.mocap("run", file)
    assert show.wait(60) == 2
    assert re.fullmatch(r"mocap: relay: .*cert\.pem.*", show.output.splitlines()[-1])
    assert "Traceback" not in show.output


def test_ros_stays_on_this_machine_unless_the_show_opts_in(world):
    local = claim_domain(Show({world: World()})).environment
    assert local == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    assert claim_domain(Show({f"{world}_b": World()}, ros_network=True)).environment == {}
    with pytest.raises(MocapError, match="another show"):
        claim_domain(Show({world: World()}, ros_network=True))


def test_without_ros_it_says_how_to_get_it(processes):
    hide_ros = "import sys; sys.modules['rclpy'] = None; import mocap_bringup.__main__"
    demo = processes.start(sys.executable, "-c", hide_ros, "demo")
    assert demo.wait(30) == 2
    assert re.fullmatch(r"mocap: a show needs ROS 2 .*Install Jazzy.*\n", demo.output)


@pytest.mark.parametrize(
    ("seconds", "cause"),
    [
        ("-1", "must be at least 0, not -1"),
        ("nan", "expected a number, not 'nan'"),
        ("soon", "expected a number, not 'soon'"),
    ],
)
def test_bad_seconds_are_refused(seconds, cause, capsys):
    assert main(["run", "show.yaml", "--seconds", seconds]) == 2
    assert f"--seconds: {cause}" in capsys.readouterr().err
