"""What operators do to other clients, over real sockets, on the relay and through NATS."""

import asyncio
import contextlib
import io
import tracemalloc
import zipfile
from types import SimpleNamespace

import aiohttp
import pytest
from prometheus_client.parser import text_string_to_metric_families

from harness.clients import next_events, next_frame, until
from harness.gateway import LiveGateway, dancers
from harness.needs import free_port, program
from mocap_core.errors import MocapError
from mocap_relay import tokens
from mocap_relay.client import Client, Interest, Refusal, View
from mocap_relay.gateway.server import Gateway
from mocap_relay.link.edge import following_relay
from mocap_relay.link.feed import feeding_edges
from mocap_relay.office import requests, rulings
from mocap_relay.office.saved import Saved
from mocap_relay.settings import GatewaySettings


@pytest.fixture
def relay(tmp_path):
    files = {"secret_file": tmp_path / "show.secret", "metrics_secret_file": tmp_path / "metrics"}
    with LiveGateway(("mocap", "other"), **files) as live:
        yield live


@pytest.fixture(params=["relay", "edges"])
def show(request, tmp_path, processes):
    """Operators connect to `booth` and the others to `house`: the relay itself, or two edges."""
    shared = {"secret_file": tmp_path / "show.secret"}
    with contextlib.ExitStack() as stack:
        if request.param == "relay":
            relay = booth = house = stack.enter_context(LiveGateway(**shared))
        else:
            shared["nats"] = f"nats://127.0.0.1:{(port := free_port())}"
            processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", port)
            relay, booth, house = (
                stack.enter_context(LiveGateway(link=link, **shared))
                for link in (feeding_edges, following_relay, following_relay)
            )
        yield SimpleNamespace(relay=relay, booth=booth, house=house)


@contextlib.asynccontextmanager
async def operating(gateway):
    token = gateway.token("operator", "Op") if gateway.settings.secret_file else ""
    async with Client(gateway.url, token=token, monitor=True) as operator:
        await listed(operator, operator)
        yield operator


async def listed(operator, client):
    """The client's line in the status, once it is there."""

    def line():
        lines = operator.status.get("spectators", ())
        return next((each for each in lines if each["id"] == client.welcome["id"]), None)

    return await until(lambda: (line() or {}).get("ping") and line())


async def reconnect(gateway, client):
    was = client.welcome["id"]
    gateway.drop_connections()
    await until(lambda: client.welcome["id"] != was)


async def refusal(client):
    with pytest.raises(Refusal) as refused:
        await next_frame(client, lambda frame: False)
    return refused.value.code, str(refused.value)


async def get(url, token="", **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with aiohttp.ClientSession() as http, http.get(url, headers=headers, **options) as answer:
        return answer.status, await answer.read()


def list_take(relay, folder, recording=""):
    fact = {"take": recording, "takes": [{"name": folder.name, "path": str(folder)}]}
    relay.call(relay.gateway.offices["mocap"].set_fact, "recording", fact)


async def test_a_guest_is_promoted_demoted_and_removed(show):
    relay, house, view = show.relay, show.house, View((6.0, 0.0, 1.5), (-1.0, 0.0, 0.0))
    relay.call(relay.gateway.worlds["mocap"].set_secrets, {"Ghost": 1})
    relay.dance(2, rate=20, names=["Ada", "Ghost"])
    link = relay.token()
    guest = Client(house.url, token=link, monitor=True, interest=Interest(view=view))
    async with operating(show.booth) as operator, guest:
        line = await listed(operator, guest)
        assert (line["role"], line["gateway"] == "relay") == ("spectator", house is relay)
        assert 0 < line["ping"] < 20
        assert (await next_frame(guest)).names == ("Ada",)
        assert (guest.status, guest.facts.get("audience")) == ({}, None)
        with pytest.raises(MocapError, match="only an operator"):
            await guest.call("relay/set_role", id=line["id"], role="operator")

        await operator.call("relay/set_role", id=line["id"], role="performer")
        await next_frame(guest, lambda frame: len(frame.names) == 2)
        assert guest.welcome["role"] == "performer"
        seen = (await until(lambda: guest.facts.get("audience")))["members"][0]
        assert seen["view"] == {"position": [6, 0, 1.5], "direction": [-1, 0, 0]}
        await reconnect(house, guest)
        assert (guest.welcome["role"], guest.welcome["name"]) == ("performer", line["name"])
        await guest.send_skeleton(dancers(1.0)[0])
        await until(lambda: relay.own_bodies)
        async with Client(house.url, token=link) as neighbour:
            assert neighbour.welcome["role"] == "spectator"

        id = (await listed(operator, guest))["id"]
        await operator.call("relay/set_role", id=id, role="spectator")
        await until(lambda: guest.welcome["role"] == "spectator")
        await guest.send_skeleton(dancers(1.0)[0])
        began = guest.now()
        frame = await next_frame(guest, lambda frame: frame.time > began + 0.3)
        assert (frame.names, len(relay.own_bodies), guest.status) == (("Ada",), 1, {})

        assert "shared" in (await operator.call("relay/remove", name=id))["message"]
        assert await refusal(guest) == (4403, "an operator has removed you from the show")
        kinds = []
        while "removed" not in kinds:
            (visit,) = await next_events(operator, 1)
            kinds += [visit.details["kind"]] * (visit.details["id"] == id)
        assert kinds[-2:] == ["role", "removed"]
        async with Client(house.url, token=link):
            pass


async def test_a_named_invitation_is_demoted_and_withdrawn_as_a_whole(show):
    async with operating(show.booth) as operator:

        async def invite():
            link = (await operator.call("relay/invite", role="performer", name="Zoë"))["link"]
            assert link.startswith(f"{show.relay.url}/?world=mocap#token=")
            return link.replace(show.relay.url, show.house.url)

        link = await invite()
        async with Client(link) as zoe:
            id = (await listed(operator, zoe))["id"]
            await operator.call("relay/set_role", id=id, role="spectator")
            await until(lambda: zoe.welcome["role"] == "spectator")
            async with Client(link) as twin:
                assert twin.welcome["role"] == "spectator"
                assert "withdrawn" in (await operator.call("relay/remove", name=id))["message"]
                assert (await refusal(zoe))[0] == (await refusal(twin))[0] == 4403
        for url in (show.house.url, show.relay.url):
            with pytest.raises(Refusal, match="removed"):
                await Client(link.replace(show.house.url, url)).__aenter__()
        async with Client(await invite()) as again:
            assert again.welcome["role"] == "performer"


async def test_a_gateway_without_tokens_invites_and_removes_too():
    with LiveGateway() as relay:
        async with operating(relay) as operator:
            invitation = await operator.call("relay/invite")
            assert "this machine only" in invitation["message"]
            async with Client(invitation["link"], name="Ada") as guest:
                line = await listed(operator, guest)
                assert (line["name"], line["role"]) == ("Ada", "spectator")
                removal = await operator.call("relay/remove", name=line["id"])
                assert "open the page again" in removal["message"]
                assert (await refusal(guest))[0] == 4403
        assert (await get(f"{relay.url}/metrics"))[0] == 200


async def test_a_link_made_without_tokens_opens_no_gateway_that_has_them(relay):
    token = tokens.sign(tokens.Grant(tokens.Role.OPERATOR, expires=2e9), tokens.NO_SECRET)
    with pytest.raises(Refusal, match="another show"):
        await Client(relay.url, token=token).__aenter__()


async def test_a_removal_outlives_a_restart(tmp_path):
    settings = GatewaySettings(port=free_port())
    async with Gateway(settings, ["mocap"], tmp_path), Client(settings.url) as operator:
        link = (await operator.call("relay/invite", name="Zoë"))["link"]
        async with Client(link) as zoe:
            await operator.call("relay/remove", name=zoe.welcome["id"])
    async with Gateway(settings, ["mocap"], tmp_path):
        with pytest.raises(Refusal, match="removed"):
            await Client(link).__aenter__()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"version": 2}', "has version 2"),
        ('{"version": 1, "rulings": {"key": ["king", ""]}}', "does not hold saved rulings"),
        ("[", "does not hold saved rulings"),
    ],
)
def test_bad_saved_rulings_are_refused(tmp_path, content, cause):
    (file := tmp_path / "rulings.json").write_text(content)
    with pytest.raises(MocapError, match=cause):
        Saved(file, "rulings").load(rulings.checked, {})


async def test_a_bad_call_gets_its_cause_and_the_connection_stays(relay):
    async with (
        operating(relay) as operator,
        Client(relay.url, world="other", token=relay.token()) as far,
    ):
        for service, request, cause in [
            ("relay/invit", {}, "did you mean 'relay/invite'"),
            ("relay/invite", {"rol": "x"}, "did you mean 'role'"),
            ("relay/invite", {"role": "king"}, "unknown role"),
            ("relay/invite", {"role": "performer"}, "needs a name"),
            ("relay/invite", {"name": 3}, "name must be text"),
            ("relay/invite", {"name": "a\0"}, "cannot carry"),
            ("relay/invite", {"seconds": float("nan")}, "seconds must be a number"),
            ("relay/invite", {"seconds": 10**400}, "seconds must be a number"),
            ("relay/invite", {"seconds": -1}, "from 0"),
            ("relay/spectators", {"all": True}, "takes no fields"),
            ("relay/remove", {"name": far.welcome["id"]}, "nobody with the id"),
            ("relay/download", {"name": "../x"}, "lists no take"),
        ]:
            with pytest.raises(MocapError, match=cause):
                await operator.call(service, **request)
        assert len((await operator.call("relay/spectators"))["spectators"]) == 1


async def test_calls_that_hang_time_out_and_hold_nothing_up(relay, monkeypatch):
    monkeypatch.setattr(requests, "PATIENCE_S", 1.0)
    relay.gateway.offices["mocap"].services = SimpleNamespace(
        names=lambda: ["stage/cue"], call=lambda *_: asyncio.Event().wait()
    )
    async with operating(relay) as operator:
        calls = [operator.call("stage/cue", delay=1) for _ in range(33)]
        causes = [str(error) for error in await asyncio.gather(*calls, return_exceptions=True)]
        assert causes[32] == "32 calls are already waiting"
        assert all("did not answer in 2 s" in cause for cause in causes[:32])
        assert (await operator.call("relay/spectators"))["success"]


async def test_a_take_downloads_by_ticket_or_by_an_operators_token(show, tmp_path):
    (folder := tmp_path / "Akt #1 é").mkdir()
    relay = show.relay
    files = {"metadata.yaml": b"version: 9", "take_0.mcap": bytes(range(256)) * 3000}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    (folder / "link.mcap").symlink_to(relay.settings.secret_file)
    list_take(relay, folder)
    async with operating(show.booth) as operator:
        link = (await operator.call("relay/download", name=folder.name))["link"]
    bare = link.partition("?")[0]
    for status, body in (await get(link), await get(bare, relay.token("operator"))):
        archive = zipfile.ZipFile(io.BytesIO(body))
        assert status == 200
        assert {n: archive.read(n) for n in archive.namelist()} == {
            f"{folder.name}/{name}": content for name, content in files.items()
        }
    for url, token, status in [
        (bare, "", 401),
        (bare, relay.token("performer", "Zoë"), 403),
        (bare, relay.token("operator", world="other"), 403),
        (link.replace("Akt", "Act"), "", 403),
        (f"{relay.url}/takes/mocap/..%2F{tmp_path.name}.zip", relay.token("operator"), 404),
    ]:
        assert (await get(url, token))[0] == status
    list_take(relay, folder, recording=folder.name)
    assert b"still being recorded" in (await get(link))[1]


async def test_a_large_take_streams_in_flat_memory(relay, tmp_path):
    (folder := tmp_path / "long").mkdir()
    with (folder / "long.mcap").open("wb") as file:
        file.truncate(64 << 20)
    list_take(relay, folder)
    headers, size = {"Authorization": f"Bearer {relay.token('operator')}"}, 0
    async with aiohttp.ClientSession(headers=headers) as http:
        tracemalloc.start()
        try:
            async with http.get(f"{relay.url}/takes/mocap/long.zip") as answer:
                async for block in answer.content.iter_any():
                    size += len(block)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
    assert size > 64 << 20
    assert peak < 8 << 20


async def test_metrics_need_their_secret_or_an_operator_and_health_is_open(relay):
    relay.dance(2, rate=20, ball=True)
    url, secret = f"{relay.url}/metrics", relay.settings.metrics_secret_file.read_text().strip()
    async with Client(relay.url, token=relay.token()) as client:
        await next_frame(client, lambda frame: frame.objects)
        received = client.bytes_received
        text = (await get(url, secret))[1].decode()
    samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
    values = {(each.name, *sorted(each.labels.values())): each.value for each in samples}
    assert values["mocap_clients", "mocap", "spectator"] == values["mocap_objects", "mocap"] == 1
    assert values["mocap_performers", "mocap"] == 2
    assert values[("mocap_sent_bytes_total",)] > received > 0
    asking = ("", relay.token(), relay.token("operator", world="mocap"), relay.token("operator"))
    assert [(await get(url, token))[0] for token in asking] == [401, 403, 403, 200]
    assert (await get(f"{relay.url}/health"))[0] == 200


async def test_an_edge_without_its_relay_is_unhealthy_and_says_so_to_a_call():
    with LiveGateway(link=following_relay, nats=f"127.0.0.1:{free_port()}") as edge:
        assert (await get(f"{edge.url}/health"))[0] == 503
        async with Client(edge.url) as operator:
            with pytest.raises(MocapError, match="cannot reach the relay"):
                await operator.call("relay/spectators")
