"""The C# client, and the WebGL plug-in, against the real gateway."""

import json

import numpy as np
import pytest
import trustme

from harness.gateway import LiveGateway, dancers
from harness.processes import wait_for
from mocap_core import rig
from mocap_relay import clock


@pytest.fixture
def gateway():
    with LiveGateway() as live:
        yield live


@pytest.fixture
def guarded(tmp_path):
    with LiveGateway(("mocap", "studio"), secret_file=tmp_path / "show.secret") as live:
        yield live


def test_poses_objects_and_facts_arrive_and_leave(join, gateway):
    gateway.set_fact("score/basketball", {"players": ["Zoë"], "points": [2]})
    gateway.dance(2, names=["Zoë", "李"], ball=True)
    player = join(gateway.url)

    for index, name in enumerate(["Zoë", "李"]):
        # Three seconds is far longer than the gateway sends without acknowledgements.
        lines = player.wait("pose", 30, name=name)[10:]
        errors = [
            np.linalg.norm(
                line["pose"]["positions"] - dancers(line["time"], 2).positions[index], axis=-1
            ).max()
            for line in lines
        ]
        assert np.median(errors) < 0.015
    assert player.wait("appeared", name="ball", kind="basketball")[0]["size"] == pytest.approx(0.24)
    ball = player.wait("pose", name="ball")
    over_head = [dancers(line["time"]).position("head")[0] + [0, 0, 0.5] for line in ball]
    assert (
        np.median(np.abs([line["pose"]["positions"][0] for line in ball] - np.array(over_head)))
        < 0.005
    )
    assert player.wait("fact", key="score/basketball")[0]["value"]["players"] == ["Zoë"]
    assert player.wait("fact", key="rig")[0]["value"]["joints"] == list(rig.JOINTS)
    reports = player.wait("traffic", 2, performers=2)
    assert min(abs(report["clock_error"]) for report in reports) < 0.05

    gateway.stop_dancing()
    assert {line["name"] for line in player.wait("left", 3)} == {"Zoë", "李", "ball"}
    assert not player.lines("disconnected")


def test_the_gateway_takes_every_field_of_an_interest(join, gateway):
    gateway.dance(1)
    player = join(gateway.url, narrow=True)
    to_the_head = [2] * 6 + [0] * 16
    wait_for(lambda: to_the_head in [line["pose"]["confidences"] for line in player.lines("pose")])
    assert not player.lines("disconnected")


def test_events_come_exactly_once_across_reconnections(join, gateway):
    gateway.raise_event("before joining")
    gateway.dance(1)
    player = join(gateway.url)
    for connection in (1, 2):
        player.wait("appeared", connection)
        gateway.raise_event("basket", performer="Zoë", points=connection)
        gateway.drop_connections()
        gateway.raise_event("while away")
    player.wait("connected", 3)
    gateway.raise_event("last")

    player.wait("event", kind="last")
    events = player.lines("event")
    assert [event["sequence"] for event in events] == [2, 3, 4, 5, 6]
    assert (events[2]["performer"], events[2]["details"]) == ("Zoë", {"points": 2})


@pytest.mark.parametrize(
    ("token", "world", "code", "reason"),
    [
        (lambda gateway: "", "", 4401, "invitation"),
        (lambda gateway: gateway.token()[:-8], "", 4401, "damaged"),
        (lambda gateway: gateway.token(seconds=-5), "", 4401, "expired"),
        (lambda gateway: gateway.token(), "nowhere", 4404, "nowhere"),
    ],
)
def test_a_refusal_gives_its_reason_and_is_final(join, guarded, token, world, code, reason):
    player = join(f"{guarded.url}/#token={token(guarded)}", world=world)
    player.wait("stopped")
    [refusal] = player.lines("disconnected")
    assert (refusal["code"], refusal["final"]) == (code, True)
    assert reason in refusal["reason"]


@pytest.mark.parametrize(
    ("kind", "joints"), [("trackers", rig.THREE_POINTS), ("skeleton", rig.JOINTS)]
)
def test_a_performer_sends_their_body(join, guarded, kind, joints):
    pose = dancers(1.0)[0]
    body = {"positions": pose.positions.tolist(), "rotations": pose.rotations.tolist()}
    started = clock.now()
    join(
        f"{guarded.url}/#token={guarded.token('performer', 'Zoë', 'studio')}", send=kind, body=body
    )

    wait_for(lambda: len(guarded.own_bodies) > 20, "poses from the client")
    world, name, sent = guarded.own_bodies[20]
    assert (world, name, sent.whole) == ("studio", "Zoë", kind == "skeleton")
    assert sent.height == pytest.approx(1.6)
    assert started < sent.time
    for key, values in vars(pose.only(joints)).items():
        np.testing.assert_allclose(getattr(sent.pose, key), values, atol=1e-6)


def test_tls_needs_a_trusted_certificate(join, tmp_path):
    authority, certificate, trusted = trustme.CA(), tmp_path / "gateway.pem", tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    authority.cert_pem.write_to_path(trusted)
    with LiveGateway(certificate=certificate) as gateway:
        trusting, wary = join(gateway.url, {"SSL_CERT_FILE": str(trusted)}), join(gateway.url)
        trusting.wait("connected")
        assert "certificate" in wary.wait("disconnected")[0]["reason"]
        assert not wary.lines("connected")


def test_the_jslib_gets_poses_that_the_core_decodes(jslib, csharp, gateway):
    gateway.dance(1)
    page, _ = jslib(f"{gateway.url}/style.css")  # Any page of the gateway's own site
    messages = page.evaluate(
        """async (address) => {
            const link = new Transport(address);
            link.send(JSON.stringify({type: "hello", version: 1, name: "Zoë"}));
            const messages = [];
            while (messages.length < 60 && messages.at(-1)?.kind !== "closed") {
                const message = await link.receive();
                if (message.kind === "binary") link.send([5, ...message.data.slice(1, 7)]);
                messages.push(message);
            }
            return messages;
        }""",
        f"{gateway.url.replace('http', 'ws')}/ws",
    )

    assert json.loads(messages[0]["data"])["name"] == "Zoë"
    states = [bytes(message["data"]).hex() for message in messages if message["kind"] == "binary"]
    [results] = csharp("decode", [states])
    records = [record for result in results for record in result["records"]]
    assert len(records) > 40
    for record in records:
        error = record["pose"]["positions"] - dancers(record["time"]).positions[0]
        assert np.abs(error).max() < 0.015
