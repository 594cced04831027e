"""`mocap edge`, `token` and `watch` as processes, with a real nats-server."""

import asyncio
import json
import os

import pytest
from numpy.testing import assert_allclose

from harness.clients import next_events, next_frame, until
from harness.gateway import LiveGateway, dancers
from harness.needs import free_port, program
from mocap_bringup.cli import main
from mocap_relay import clock
from mocap_relay.client import Client
from mocap_relay.link.feed import feeding_edges


@pytest.fixture
def without_ros(tmp_path):
    """An environment in which importing ROS fails."""
    for name in ("rclpy", "mocap_msgs"):
        (tmp_path / f"{name}.py").write_text("raise ImportError('no ROS here')")
    return {**os.environ, "PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}


@pytest.fixture
def show(tmp_path):
    file = tmp_path / "show.yaml"
    file.write_text("sources: [xsens]\ngateway: {secret_file: show.secret, port: 3111}")
    return file


async def test_edges_carry_everything_and_survive_each_other_and_nats(processes, show, without_ros):
    nats_port, ports = free_port(), [free_port(), free_port()]
    nats = f"nats://127.0.0.1:{nats_port}"

    def start_nats():
        return processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", nats_port)

    async def is_live(client):
        began = clock.now()
        frame = await next_frame(client, lambda frame: frame.time > began and len(frame.names) == 3)
        assert_allclose(frame.poses.positions, dancers(frame.times[0], 3).positions, atol=0.012)

    async def numbers(client, count):
        return [event.details["n"] for event in await next_events(client, count)]

    server = start_nats()
    with LiveGateway(
        link=feeding_edges, nats=nats, secret_file=show.with_suffix(".secret")
    ) as relay:
        relay.dance(3)
        relay.set_fact("score/basketball", {"points": [2]})
        edges = [
            processes.mocap("edge", show, "--nats", nats, "--port", port, env=without_ros)
            for port in ports
        ]
        first = Client(f"127.0.0.1:{ports[0]}", token=relay.token("performer", "Zoë"), patience=60)
        second = Client(f"127.0.0.1:{ports[1]}", token=relay.token(), patience=60)
        async with first, second:
            for client in (first, second):
                await is_live(client)
                assert client.facts["score/basketball"] == {"points": [2]}
            relay.raise_event(n=1)
            assert await numbers(first, 1) == await numbers(second, 1) == [1]

            edges[1].kill()
            relay.raise_event(n=2)
            assert await numbers(first, 1) == [2]
            await is_live(first)
            processes.mocap("edge", show, "--nats", nats, "--port", ports[1])
            assert await numbers(second, 1) == [2]

            server.kill()
            await asyncio.sleep(1.5)
            relay.raise_event(n=3)
            start_nats()
            for client in (first, second):
                assert await numbers(client, 1) == [3]
                await is_live(client)

            await first.send_skeleton(dancers(1.0)[0])
            await until(lambda: relay.own_bodies)
            assert relay.own_bodies[0][:2] == ("mocap", "Zoë")
    edges[0].terminate()
    assert edges[0].wait(10) == 0
    assert "Traceback" not in edges[0].output


def test_an_invite_link_lets_watch_in(processes, show, without_ros, capsys):
    port = free_port()
    assert main(["token", str(show), "--url", f"http://127.0.0.1:{port}", "--expires", "5m"]) == 0
    link = capsys.readouterr().out.strip()
    assert link.startswith(f"http://127.0.0.1:{port}/?world=mocap#token=")
    with LiveGateway(port=port, secret_file=show.with_suffix(".secret")) as gateway:
        gateway.dance(2, names=["Zoë", "Ada"], ball=True)
        refused = processes.mocap("watch", gateway.url, env=without_ros)
        watch = processes.mocap("watch", link, "--json", "--seconds", 2, env=without_ros)
        watch.wait_for_output("performers", 60)
        gateway.raise_event("basket", performer="Zoë", points=2, time_left=3)
        assert (watch.wait(30), refused.wait(60)) == (0, 2)
    assert refused.output == "mocap: this show needs an invitation: open the link you were given\n"
    lines = [json.loads(line) for line in watch.output.splitlines()]
    (event,) = (line for line in lines if "event" in line)
    assert [event[key] for key in ("event", "performer", "points")] == ["basket", "Zoë", 2]
    ada = [line for line in lines if "performers" in line][-1]["performers"]["Ada"]
    assert_allclose(ada["positions"], dancers(ada["time"], 2).positions[1], atol=0.01)
    assert len(ada["rotations"]) == 22


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["token", "SHOW", "--role", "performer"], "needs a name"),
        (["token", "SHOW", "--expires", "soon"], "--expires needs"),
        (["token", "SHOW", "--world", "mocpa"], "did you mean 'mocap'"),
        (["edge"], "needs the relay's NATS server"),
        (["edge", "--nats", "http://[", "--port", "PORT"], "nats must be a URL"),
        (["edge", "--nats", "127.0.0.1", "--host", "0.0.0.0"], "without tokens"),
        (["watch", "ftp://127.0.0.1"], "is not a page's address"),
        (["bench", "relay", "--seconds", "0"], "--seconds: must be at least 1, not 0"),
    ],
)
def test_bad_arguments_are_named_in_one_line(processes, show, arguments, cause):
    command = processes.mocap(*({"SHOW": show, "PORT": free_port()}.get(a, a) for a in arguments))
    assert command.wait(60) == 2
    assert cause in command.output
    assert command.output.count("\n") == 1
