"""Each way of installing gives a product that works."""

import json
import re
import socket
from pathlib import Path
from urllib.request import urlopen
from xml.etree import ElementTree

import pytest
import yaml

from harness.needs import free_port, program
from harness.processes import wait_for
from harness.takes import FIXTURE
from harness.user import ROOT

pytestmark = pytest.mark.timeout(3600)

PACKAGES = sorted(setup.parent.name for setup in ROOT.glob("src/*/setup.py"))
PATIENCE_S = 240  # The first start compiles the codec
USES_TF = """
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage
assert serialize_message(TFMessage())
"""


def fetch(url):
    try:
        with urlopen(url, timeout=10) as answer:
            return answer.read().decode()
    except OSError:
        return None


def wait_to_see(watch, text):
    wait_for(lambda: text in watch.output or watch.poll() is not None, repr(text), PATIENCE_S)
    assert text in watch.output


def assert_demo_works(user, processes, mocap):
    url = f"http://127.0.0.1:{(port := free_port())}"
    demo = user.start(processes, mocap, "demo", "--no-browser", "--port", port)
    wait_to_see(demo, "The show is at")
    for page in ("/", "/control"):
        files = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]+)"', fetch(url + page))
        assert any(file.endswith(".js") for file in files)
        assert all(fetch(f"{url}/{file.lstrip('/')}") for file in files)

    watch = user.start(processes, mocap, "watch", url, "--json")
    wait_to_see(watch, '"event": "shot"')
    # One of the four is inferred, which takes the weights.
    lines = map(json.loads, re.findall(r"^(\{.*\})\n", watch.output, re.MULTILINE))
    assert max(len(line.get("performers", ())) for line in lines) == 4
    watch.end()

    # A take carries the messages' definitions, which come from the installation.
    take = user.folder / f"take-{port}"
    user.run(mocap, "record", take, "--seconds", 2)
    user.run(mocap, "convert", take, take.with_suffix(".csv"))
    demo.terminate()
    assert demo.wait(30) == 0
    assert not re.search("Traceback|restarting", demo.output)


def assert_complete(user, prefixes):
    """All that is committed in a package or meant for its share folder is installed."""
    for package, prefix in prefixes.items():
        committed = user.run(
            "git", "-C", ROOT / "src" / package, "ls-tree", "-r", "--name-only", user.commit
        )
        (modules,) = prefix.glob("lib/python*/site-packages")
        shared = {file.name for file in (prefix / "share" / package).rglob("*")}
        for file in map(Path, committed.splitlines()):
            if file.parts[0] == package:
                assert (modules / file).exists()
            elif file.parts[0] in ("config", "launch", "rviz", "shows"):
                assert file.name in shared


def test_a_git_url(user, from_git, processes):
    assert_demo_works(user, processes, from_git / "bin/mocap")


def test_a_wheel(user, wheel, processes):
    assert_complete(user, dict.fromkeys(PACKAGES, wheel))
    user.run(wheel / "bin/pip", "check")
    user.run(wheel / "bin/python", "-c", USES_TF)
    assert_demo_works(user.without_tools(), processes, wheel / "bin/mocap")


def test_colcon_with_the_source_gone(ros_user, show_image, processes):
    assert_complete(ros_user, {name: show_image / "install" / name for name in PACKAGES})
    assert_demo_works(ros_user, processes, show_image / "entrypoint.sh")


@pytest.mark.parametrize("package", PACKAGES)
def test_colcon_test_ran_tests_of(package, show_image):
    (suite,) = ElementTree.parse(show_image / f"{package}.xml").iter("testsuite")
    assert int(suite.get("tests")) > int(suite.get("skipped"))


def test_files_without_ros(user, without_ros, data):
    def mocap(*arguments):
        return user.without_tools().run(without_ros / "bin/mocap", *arguments)

    assert not list(without_ros.glob("lib/*/site-packages/rclpy"))
    assert_complete(user, dict.fromkeys(PACKAGES, without_ros))
    mocap("convert", FIXTURE, "take.csv")
    assert "hips_x" in (user.folder / "take.csv").read_text()
    walk = data / "cmu/bvh/07_01.bvh"
    scores = json.loads(mocap("eval", "body", walk, "--method", "learned", "--json"))
    assert 0 < scores["mpjpe_cm"] < 20
    assert '"shot"' in mocap("play", "basketball", data / "cmu/bvh/06_14.bvh.xz", "--json")
    assert "absent" in mocap("doctor")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("demo", "ROS"),
        ("record take", "ROS"),
        (f"replay {FIXTURE}", "ROS"),
        ("bench relay", "ROS"),
        ("bench record", "ROS"),
        ("sim headset clip.bvh", "openvr"),
        ("test", "checkout"),
    ],
)
def test_what_an_install_lacks_is_said_in_one_line(user, without_ros, command, cause):
    (line,) = user.run(without_ros / "bin/mocap", *command.split(), status=2).splitlines()
    assert cause in line


def test_a_missing_compiler_comes_with_both_ways_on(user, without_ros):
    pip = without_ros / "bin/python", "-m", "pip"
    said = user.without_tools().run(*pip, "wheel", "--no-deps", user.clone("no-compiler"), status=1)
    assert "needs a C++ compiler" in said
    assert "MOCAP_ROS=none" in said


def test_the_compose_file_with_a_performer_who_has_no_ros(
    user, ros_user, show_image, edge_image, without_ros, processes, data
):
    """Its services' own commands and show file, with each container's address on loopback."""
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    ports = {name: free_port() for name in ("nats", "show", "edge1", "edge2")}
    text = (ROOT / "docker/show.yaml").read_text().replace("/secrets", str(user.folder))
    text = text.replace("0.0.0.0", "127.0.0.1").replace("nats:4222", f"127.0.0.1:{ports['nats']}")

    def command(name):
        show = user.folder / f"{name}.yaml"
        show.write_text(text.replace("port: 3000", f"port: {ports.get(name, 3000)}"))
        entry = {"mocap": show_image / "entrypoint.sh", "mocap-edge": edge_image / "bin/mocap"}
        words = [show if word == "/show/show.yaml" else word for word in services[name]["command"]]
        return entry[services[name]["image"]], *words

    assert "#token=" in user.run(*command("invite"))
    processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", ports["nats"])
    ros_user.start(processes, *command("show"))
    for edge in ("edge1", "edge2"):
        user.start(processes, *command(edge))
    urls = {name: f"http://127.0.0.1:{ports[name]}" for name in ("show", "edge1", "edge2")}
    wait_for(lambda: all(fetch(f"{url}/health") for url in urls.values()), "health", PATIENCE_S)
    assert "<script" in fetch(urls["edge1"])

    mocap, suit = without_ros / "bin/mocap", free_port(socket.SOCK_DGRAM)

    def link(edge, *options):
        return user.run(mocap, "token", "show.yaml", "--url", urls[edge], *options).strip()

    far = link("edge1", "--role", "performer", "--name", "Far")
    user.start(processes, mocap, "send", "xsens", far, "--port", suit)
    clip = data / "cmu/bvh/07_01.bvh"
    user.start(processes, mocap, "sim", "xsens", clip, "--port", suit, "--loop")
    watch = user.start(processes, mocap, "watch", link("edge2"), "--json")
    for name in ("Shooter", "Far"):
        wait_to_see(watch, f'"{name}": {{')
