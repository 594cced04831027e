"""Follows each guide, running every one of its commands in order."""

import json
import lzma
import os
import re
import socket
import ssl
import sys
import urllib.request
from pathlib import Path

import pytest
import trustme

from harness.manual import ROOT, blocks, commands
from harness.needs import free_port, program
from harness.processes import wait_for
from harness.shows import Watcher
from mocap_bringup import clip_cache, clip_list
from mocap_bringup.cli import main
from mocap_core.motion_files import read_motions

pytest.importorskip("rclpy", reason="needs ROS")

PATIENCE_S = 90


class Reader:
    """Someone at a terminal, who keeps to loopback and has free ports for the guide's."""

    def __init__(self, processes, capsys):
        self._processes, self._capsys = processes, capsys
        self.port, self.edge_port = free_port(), free_port()
        self._swaps = {
            "0.0.0.0": "127.0.0.1",
            "stage.example.org": "127.0.0.1",
            "3000": self.port,
            "3001": self.edge_port,
            "4222": free_port(),
            "9763": free_port(socket.SOCK_DGRAM),
            "~/.cache": os.environ["XDG_CACHE_HOME"],
        }
        self.url = f"http://127.0.0.1:{self.port}"
        self.left = []

    def open(self, page):
        pattern = "|".join(map(re.escape, self._swaps))
        text = (ROOT / "docs" / page).read_text()
        self.text = re.sub(pattern, lambda found: str(self._swaps[found[0]]), text)
        self.left = commands(self.text)

    def save(self, name, language):
        Path(name).write_text(blocks(self.text, language)[0])

    def _next(self, expected):
        words = self.left.pop(0)
        assert expected in words[:2]
        return words

    def run(self, expected):
        """The next command, which needs no ROS, to its end. Returns what it printed."""
        status = main(self._next(expected)[1:])
        said = self._capsys.readouterr()
        assert status == 0, said
        return said.out

    def start(self, expected, *more):
        """The next command, in a terminal of its own."""
        name, *words = self._next(expected)
        if name != "./mocap":
            return self._processes.start(program(name), *words)
        words = [sys.executable if word == "python" else word for word in words]
        return self._processes.mocap(*words, *more)

    def status(self):
        """What the control room shows. Empty if the gateway is too busy to say."""
        main(["call", self.url, "--json"])
        return json.loads(self._capsys.readouterr().out or "{}")


@pytest.fixture
def reader(processes, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Reader(processes, capsys)


def cache(data, name):
    """So that `mocap data` finds nothing to download."""
    (clip,) = (clip for clip in clip_list.CLIPS if clip.name == f"{name}.bvh")
    clip_cache.prepare()
    packed = (data / "cmu/bvh" / f"{clip.name}.xz").read_bytes()
    (clip_cache.folder() / clip.name).write_bytes(lzma.decompress(packed))
    assert clip_cache.is_sound(clip)


def test_the_operators_guide(reader, processes, data):
    cache(data, "05_02")
    reader.open("guides/operator.md")
    reader.save("show.yaml", "yaml")
    assert "is valid" in reader.run("check")
    reader.run("data")
    reader.start("sim").wait_for_output("sending", PATIENCE_S)
    doctor = reader.start("doctor")
    assert doctor.wait(PATIENCE_S) == 0
    assert re.search(r"^ok .*suit", doctor.output, re.MULTILINE)

    show = reader.start("run")
    show.wait_for_output(f"The show is at {reader.url}", PATIENCE_S)
    audience = Watcher(processes, reader.url)

    def ready():
        status = reader.status()
        cast = [(each["name"], each["state"]) for each in status.get("company") or []]
        services = {"recorder/start", "recorder/stop", "stage/cue"}
        return cast == [("Hamlet", "live")] and services <= set(status["services"])

    wait_for(ready, "the suit to play Hamlet", PATIENCE_S)
    wait_for(audience.performers, "the audience to see him", PATIENCE_S)
    assert "Hamlet" in reader.run("watch")
    reader.run("call")
    reader.run("call")
    assert wait_for(lambda: audience.events("cue"), "the cue")[0]["name"] == "curtain"
    (file,) = Path("takes/act1").glob("*.mcap")
    wait_for(lambda: file.stat().st_size > 50_000, "some motion in the take")
    reader.run("call")
    reader.run("convert")
    assert read_motions(Path("act1.bvh"))[0].duration > 0
    show.end()

    local, opened = blocks(reader.text, "yaml")
    Path("show.yaml").write_text("".join(local.splitlines(keepends=True)[:-1]) + opened)
    for _ in ("operator", "audience"):
        assert reader.run("token").startswith(f"http://192.168.1.10:{reader.port}/")
    assert main(["check", "show.yaml"]) == 0
    assert reader.left == []


def test_the_researchers_guide(reader, probe):
    from geometry_msgs.msg import PoseStamped

    reader.open("guides/researcher.md")
    reader.save("feet.py", "python")
    _, _, feet, _ = map(reader.start, ("node", "node", "shell", "node"))
    poses = []
    probe.create_subscription(PoseStamped, "/lab/joint_pose", poses.append, 10)
    height = re.compile(r"Ada's left foot is at \S+ \S+ (\d\.\d\d)")
    assert float(wait_for(lambda: height.search(feet.output), "a foot", PATIENCE_S)[1]) < 0.3
    assert 0 < wait_for(lambda: poses, "a pose", PATIENCE_S)[0].pose.position.z < 0.3
    assert reader.left == []


def test_the_players_guide(reader, processes, data):
    cache(data, "06_14")
    reader.open("guides/player.md")
    reader.save("practice.yaml", "yaml")
    show = reader.start("run")
    reader.run("data")
    reader.start("sim")
    show.wait_for_output("The show is at", PATIENCE_S)
    screen = Watcher(processes, reader.url)
    recorder = reader.start("record")
    wait_for(lambda: list(Path().glob("monday/*.mcap")), "the take", PATIENCE_S)
    before = len(screen.events("shot"))
    wait_for(lambda: len(screen.events("shot")) >= before + 2, "two shots", PATIENCE_S)
    shot = screen.events("shot")[0]
    assert shot["performer"] == "Me"
    assert shot["velocity"][0] > 3 * abs(shot["velocity"][1]), "it must fly toward the ring"
    recorder.end()
    assert re.match(r"\d+ of [1-9]\d* scored", reader.run("coach"))
    assert "<svg" in Path("monday.html").read_text()
    assert reader.left == []


def test_the_hosting_guide(reader, processes, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(Path("authority.pem").resolve()))
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path("fullchain.pem")
    certificate.private_key_pem.write_to_path("privkey.pem")
    reader.open("hosting.md")
    (nats,) = re.findall(r"`(nats: .*?)` under `gateway`", reader.text)
    Path("show.yaml").write_text(f"{blocks(reader.text, 'yaml')[0]}  {nats}\n")

    *_, spectators_link = (reader.run("token").strip() for _ in range(3))
    show, _, edge = map(reader.start, ("run", "nats-server", "edge"))
    edges_link = reader.run("token").strip()
    assert edges_link.startswith(f"https://127.0.0.1:{reader.edge_port}/")
    show.wait_for_output("The show is at https://", PATIENCE_S)
    edge.wait_for_output(f"Serving mocap at https://127.0.0.1:{reader.edge_port}", PATIENCE_S)
    for watcher in [Watcher(processes, link) for link in (spectators_link, edges_link)]:
        wait_for(watcher.performers, "a performer", PATIENCE_S)
    health = f"https://127.0.0.1:{reader.edge_port}/health"
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ssl.create_default_context()),
    )
    assert opener.open(health).status == 200
    assert reader.left == []
