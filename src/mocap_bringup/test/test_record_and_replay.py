"""Takes in show files and on the command line, and a replayed take through the real game."""

import json
import signal

import numpy as np
import pytest

from harness.processes import wait_for
from harness.takes import FIXTURE, read_whole
from mocap_bringup.cli import main
from mocap_bringup.graph import nodes_of
from mocap_bringup.show import load_show
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.takes import write_take

GAME_EVENTS = ("shot", "basket", "miss", "dribble")


def parameters(tmp_path, text, name):
    (tmp_path / "show.yaml").write_text(text)
    nodes = nodes_of(load_show(tmp_path / "show.yaml"), tmp_path)
    return next(node.parameters for node in nodes if node.name == name)


def test_a_show_file_says_where_takes_go_and_which_to_play(tmp_path):
    for text, start in (("night", True), ("{folder: night}", None)):
        recorder = parameters(tmp_path, f"record: {text}", "recorder")
        assert (recorder["folder"], recorder.get("start")) == (str(tmp_path / "night"), start)
    assert parameters(tmp_path, "record: night", "stage")["takes"] == str(tmp_path / "night")
    assert parameters(tmp_path, "record: yes", "recorder")["folder"].endswith("/takes/mocap")
    assert parameters(tmp_path, "replay: a", "replayer")["mode"] == "watch"
    assert parameters(tmp_path, "replay: a\ngames: [boxing]", "replayer")["mode"] == "perform"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("games: [boxing]\nreplay: {take: a, mode: watch}", ":2: a game would score"),
        ("sources: [xsens]\nreplay: {take: a, clock: true}", "refused in a show with live"),
        ("replay: {loop: true}", "needs a take"),
        ("record: {topics: [a b]}", "not the name of a ROS topic"),
    ],
)
def test_a_show_file_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(MocapError, match=cause):
        parameters(tmp_path, text, "")


def test_the_commands_refuse_to_overwrite_or_to_play_nothing(tmp_path, capsys):
    assert main(["record", str(FIXTURE)]) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert main(["replay", str(tmp_path)]) == 2
    assert "is not a take" in capsys.readouterr().err


class Court:
    """A stage and a new game of basketball."""

    def __init__(self, processes, probe, world):
        from mocap_core.ros import qos
        from mocap_msgs.msg import Event

        self.events = []
        self.stage = processes.node("mocap_stage", "stage", world)
        self.game = processes.node("mocap_sports", "sports", world, game="basketball", assist=1)
        probe.create_subscription(Event, f"/{world}/events", self.events.append, qos.EVENTS)
        wait_for(
            lambda: (
                probe.count_subscribers(f"/{world}/skeletons")
                and probe.count_subscribers(f"/{world}/sources/skeletons")
            ),
            "the stage and the game",
            timeout=60,
        )

    def wait_for_the_ball(self):
        wait_for(lambda: {"basket", "miss"} & {event.kind for event in self.events}, "the ball")


def story(events):
    """Each event of the game, and its time after the first."""
    played = [event for event in events if event.kind in GAME_EVENTS]
    times = [event.header.stamp.sec + event.header.stamp.nanosec / 1e9 for event in played]
    told = [(event.kind, event.performer, json.loads(event.details)) for event in played]
    return told, [time - times[0] for time in times]


@pytest.mark.timeout(240)
def test_a_take_gives_its_own_events_again_at_any_speed(processes, probe, world, data, tmp_path):
    # A real shot, and then its last pose until the ball is down.
    (shot,) = read_motions(data / "cmu/bvh/06_14.bvh.xz")
    times = np.arange(0, shot.duration + 2, 1 / 60)
    write_take(tmp_path / "shot", [[Motion("Ada", times, shot.at(times))]])
    live = Court(processes, probe, world)
    recorder = processes.mocap("record", tmp_path / "take", "--world", world)
    recorder.wait_for_output("recording", timeout=60)
    wait_for(lambda: "score" in (tmp_path / "take/metadata.yaml").read_text(), "the recorder")
    source = processes.node("mocap_drivers", "bvh", world, file=tmp_path / "shot", loop=False)
    live.wait_for_the_ball()
    wait_for(lambda: live.events[-1].kind == "leave", "the clip's end")
    recorder.send_signal(signal.SIGINT)
    assert recorder.wait(30) == 0
    for process in (source, live.game, live.stage):
        process.end()
    told, times = story(read_whole(tmp_path / "take")[f"/{world}/events"])
    assert "shot" in [kind for kind, _, _ in told]

    replays = []
    for speed in (1, 4):
        court = Court(processes, probe, f"{world}_{speed}")
        options = ("--world", f"{world}_{speed}", "--speed", speed, "--mode", "perform")
        replays.append((court, processes.mocap("replay", tmp_path / "take", *options)))
    for court, replay in replays:
        assert replay.wait(90) == 0
        court.wait_for_the_ball()
        again, times_again = story(court.events)
        assert again == told
        assert times_again == pytest.approx(times, abs=0.001)


def test_bench_record_counts_what_is_in_the_take(processes, data):
    pytest.importorskip("rclpy", reason="needs ROS")
    options = ("--json", "--seconds", 2, "--avatars", 3, "--clips", data / "cmu/bvh/07_01.bvh")
    bench = processes.mocap("bench", "record", *options)
    bench.wait(110)
    losses = json.loads(bench.output.splitlines()[-1])["checks"][:3]
    assert [(check["name"].split()[-1], check["value"]) for check in losses] == [
        (sent, 0) for sent in ("360", "360", "20")
    ]
