"""The installed relay node between an operator and real ROS services and topics."""

import asyncio
import json
import math
import time

import pytest

pytest.importorskip("rclpy", reason="needs ROS")

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import SetBool, Trigger

from harness.clients import next_events, next_frame, until
from harness.gateway import body_frame, dancers
from harness.needs import free_port
from mocap_core.errors import MocapError
from mocap_core.ros import qos, state
from mocap_core.ros.diagnostics import DiagnosticsPublisher
from mocap_core.ros.events import EventPublisher
from mocap_msgs import srv
from mocap_msgs.msg import Cast, Company, PerformerStatus, Recording, Role, TakeInfo
from mocap_relay.client import Client, Frame


async def ask(probe, kind, name, /, **request):
    client = probe.create_client(kind, name)
    await until(client.service_is_ready)
    answer = client.call_async(kind.Request(**request))
    await until(answer.done)
    return answer.result()


async def test_calls_and_status_reach_their_own_world_only(processes, probe, world):
    port, roles, far = free_port(), [], f"{world}_far"

    def set_role(request, response):
        roles.append(request.role)
        response.success, response.message = True, "added"
        return response

    async def hang(request, response):
        await Future()

    probe.create_service(srv.SetRole, "stage/set_role", set_role)
    probe.create_service(Trigger, "recorder/stop", hang, callback_group=ReentrantCallbackGroup())
    probe.create_service(SetBool, "motor/enable", print)
    probe.create_service(Trigger, f"/{far}/recorder/start", print)
    take = TakeInfo(name="act 1")
    take.started.sec = 1000
    probe.create_publisher(Recording, "recording", qos.FACT_WRITER).publish(Recording(takes=[take]))
    company = probe.create_publisher(Company, "company", qos.FACT_WRITER)
    diagnostics, bodies = (
        DiagnosticsPublisher(probe, "suit"),
        state.skeleton_publisher(probe, "skeletons"),
    )

    def publish():
        company.publish(Company(performers=[PerformerStatus(name="Ada", latency=math.inf)]))
        diagnostics.publish(False, "quiet", {"rate": 0})
        bodies(body_frame(time.time(), dancers(1.0)))

    probe.create_timer(0.1, publish)
    relay = processes.node("mocap_relay", "relay", "booth", port=port, worlds=[world, far])
    url = f"127.0.0.1:{port}"
    async with (
        Client(url, name="Op", monitor=True, patience=60) as operator,
        Client(url, world=far, monitor=True) as other,
    ):
        await until(lambda: len(operator.status.get("diagnostics", ())) == 2)
        await until(lambda: operator.status["company"] and operator.status["recording"])
        await until(lambda: len(operator.status["services"]) == 10)
        status = operator.status
        assert {"stage/set_role", "recorder/stop"} < set(status["services"])
        assert (status["company"][0]["name"], status["company"][0]["latency"]) == ("Ada", None)
        assert (status["recording"]["takes"][0]["started"], status["replay"]) == (1000, None)
        own, theirs = status["diagnostics"]
        assert (own["name"], own["ok"], "clients" in own["values"]) == ("/booth/relay", True, True)
        assert (theirs["hardware_id"], theirs["ok"], theirs["values"]) == (
            "suit",
            False,
            {"rate": "0"},
        )
        assert status["load"]["memory_mb"] > 20
        await until(lambda: other.status.get("diagnostics"))
        assert (len(other.status["diagnostics"]), other.status["company"]) == (1, None)

        hanging = asyncio.create_task(operator.call("recorder/stop"))
        role = {"name": "Zoë", "position": {"x": 2}, "hidden": True}
        assert await operator.call("stage/set_role", role=role) == {
            "success": True,
            "message": "added",
        }
        assert (roles[0].name, roles[0].position.x, roles[0].hidden) == ("Zoë", 2.0, True)
        began = operator.now()
        await next_frame(operator, lambda frame: frame.time > began)
        hanging.cancel()
        for client, service in [
            (operator, "probe/set_parameters"),
            (operator, "motor/enable"),
            (operator, f"/{far}/recorder/start"),
            (operator, f"../{far}/recorder/start"),
            (other, "stage/set_role"),
        ]:
            with pytest.raises(MocapError, match="unknown service"):
                await client.call(service)
        with pytest.raises(MocapError, match=r"role\.position\.x must be a number"):
            await operator.call("stage/set_role", role={"position": {"x": "left"}})

        invitation = await ask(probe, srv.Invite, "relay/invite", role="performer", name="Bo")
        async with Client(invitation.link) as guest:
            await until(lambda: operator.status["spectator_count"] == 2)
            listed = (await ask(probe, srv.ListSpectators, "relay/spectators")).spectators
            assert [(each.name, each.role) for each in listed] == [
                ("Op", "operator"),
                ("Bo", "performer"),
            ]
            await ask(
                probe, srv.SetSpectatorRole, "relay/set_role", id=listed[1].id, role="spectator"
            )
            await until(lambda: guest.welcome["role"] == "spectator")
            assert (await ask(probe, srv.Named, "relay/remove", name=listed[1].id)).success
            await until(lambda: not guest.connected)
        assert "nobody" in (await ask(probe, srv.Named, "relay/remove", name="?")).message

    command = processes.mocap(
        "call", url, "stage/set_role", "role.name=007", "role.yaw=1.5", "--json"
    )
    assert await asyncio.to_thread(command.wait, 60) == 0
    assert (json.loads(command.output)["message"], roles[1].name, roles[1].yaw) == (
        "added",
        "007",
        1.5,
    )
    relay.terminate()
    assert await asyncio.to_thread(relay.wait, 30) == 0
    assert "Traceback" not in relay.output


async def test_no_secret_slips_out_before_the_cast_or_as_it_changes(processes, probe, world):
    port, names, events = free_port(), ["Ada", "Ghost 0"], EventPublisher(probe)
    casts = probe.create_publisher(Cast, "cast", qos.FACT_WRITER)
    bodies, recasts = state.skeleton_publisher(probe, "skeletons"), []

    def publish():
        """As the stage does: a cast, and straight after it the bodies and events that follow it."""
        if recasts:
            names[1] = recasts.pop(0)
            casts.publish(Cast(roles=[Role(name=names[1], seen_by="operators")]))
            events.publish("join", time.time_ns(), names[1])
        bodies(body_frame(time.time(), dancers(1.0, 2), names))

    events.publish("join", time.time_ns(), "Ghost 0")
    events.publish("join", time.time_ns(), "Ada")
    probe.create_timer(1 / 30, publish)
    processes.node("mocap_relay", "relay", world, port=port, wait_for_cast=True)
    async with Client(f"127.0.0.1:{port}", monitor=True, patience=60) as operator:
        link = (await operator.call("relay/invite"))["link"]
        async with Client(link) as spectator:
            await until(lambda: "the cast" in json.dumps(operator.status.get("diagnostics")))
            await until(lambda: casts.get_subscription_count())
            recasts.append("Ghost 0")
            assert (await next_events(spectator, 1))[0].performer == "Ada"
            seen = []

            async def watch():
                async for item in spectator:
                    seen.append(item.names if isinstance(item, Frame) else item.kind)

            watching = asyncio.create_task(watch())
            await next_frame(operator, lambda frame: "Ghost 0" in frame.names)
            recasts.extend(f"Ghost {number}" for number in range(1, 41))
            await next_frame(operator, lambda frame: "Ghost 40" in frame.names)
            events.publish("cue", time.time_ns())
            await until(lambda: "cue" in seen)
            watching.cancel()
    assert set(seen) == {("Ada",), "cue"}
