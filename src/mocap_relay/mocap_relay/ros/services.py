"""Operators' calls to a world's ROS services, and the relay's own services."""

import asyncio
import math
from collections.abc import Collection
from functools import partial
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.node import Node, NodeNameNonExistentError
from rclpy.task import Future
from std_srvs.srv import Trigger

from mocap_msgs import srv
from mocap_msgs.msg import Spectator
from mocap_relay import clock
from mocap_relay.office import requests
from mocap_relay.office.office import Office
from mocap_relay.office.requests import Fields
from mocap_relay.ros.fields import fill, to_fields

_OURS = (
    *(srv.Calibrate, srv.ControlReplay, srv.ForPerformer, srv.Named),
    *(srv.RecordGesture, srv.Rename, srv.SetRole, srv.StartReplay),
)
CALLABLE = {f"mocap_msgs/srv/{kind.__name__}": kind for kind in _OURS} | {
    "std_srvs/srv/Trigger": Trigger
}
"""By type, which keeps out parameters, lifecycles and whatever else a node offers."""
OFFERED = {
    "relay/invite": srv.Invite,
    "relay/spectators": srv.ListSpectators,
    "relay/set_role": srv.SetSpectatorRole,
    "relay/remove": srv.Named,
    "relay/mute": srv.Mute,
    "relay/set_channel": srv.SetChannel,
    "relay/set_audience": srv.SetAudience,
}
LIST_KEPT_S = 0.9
MATCH_POLL_S = 0.02


class WorldServices:
    """Those of the nodes in one namespace. Its methods run on the loop, and never wait on ROS."""

    def __init__(self, node: Node, namespace: str) -> None:
        self._node, self._namespace = node, namespace
        self._prefix = namespace.rstrip("/") + "/"
        self._kinds: dict[str, Any] = {}
        self._listed = -math.inf
        self._clients: dict[tuple[str, Any], Client] = {}

    def names(self) -> Collection[str]:
        if clock.now() > self._listed + LIST_KEPT_S:
            self._kinds, self._listed = self._list(), clock.now()
        return self._kinds

    async def call(self, name: str, request: object) -> Fields:
        kind = self._kinds[name]
        message = fill(kind.Request(), requests.complete(to_fields(kind.Request()), request))
        if (name, kind) not in self._clients:
            self._clients[name, kind] = self._node.create_client(kind, self._prefix + name)
        client = self._clients[name, kind]
        while not client.service_is_ready():
            await asyncio.sleep(MATCH_POLL_S)
        loop, answered = asyncio.get_running_loop(), asyncio.Event()
        pending = client.call_async(message)
        pending.add_done_callback(lambda _: loop.call_soon_threadsafe(answered.set))
        try:
            await answered.wait()
        finally:
            client.remove_pending_request(pending)
        return dict(to_fields(pending.result()))

    def _list(self) -> dict[str, Any]:
        """Node by node: the graph's own list also has services for which there is only a client."""
        kinds, node = {}, self._node
        for name, namespace in node.get_node_names_and_namespaces():
            if namespace != self._namespace or name == node.get_name():
                continue
            try:
                offered = node.get_service_names_and_types_by_node(name, namespace)
            except NodeNameNonExistentError:
                continue
            for service, (kind, *_) in offered:
                if service.startswith(self._prefix) and kind in CALLABLE:
                    kinds[service.removeprefix(self._prefix)] = CALLABLE[kind]
        return kinds


def offer(node: Node, prefix: str, office: Office) -> None:
    """Makes the office's services ROS services."""
    loop = asyncio.get_running_loop()

    async def answer(name: str, request: Any, response: Any) -> Any:
        # Awaited, since to block this thread would hold up the frames.
        done = Future(executor=node.executor)
        call = asyncio.run_coroutine_threadsafe(office.call(name, _given(request)), loop)
        call.add_done_callback(lambda _: _wake(node, done))
        await done
        result = requests.failure("the relay is stopping") if call.cancelled() else call.result()
        if "spectators" in result:
            result["spectators"] = [Spectator(**each) for each in result["spectators"]]
        return fill(
            response, {key: value for key, value in result.items() if hasattr(response, key)}
        )

    for name, kind in OFFERED.items():
        group = ReentrantCallbackGroup()
        node.create_service(kind, prefix + name, partial(answer, name), callback_group=group)


def _given(request: Any) -> Fields:
    return {key: getattr(request, key) for key in request.get_fields_and_field_types()}


def _wake(node: Node, done: Future) -> None:
    done.set_result(None)
    if executor := node.executor:
        executor.wake()
