"""`mocap call`: an operator's call to a show's service, through its gateway and without ROS."""

import argparse
import asyncio
import json
from typing import Any

from mocap_bringup.arguments import add_gateway
from mocap_core.errors import MocapError
from mocap_relay.client import Client, Interest

STATUS_WITHIN_S = 10.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gateway(parser, "an operator's")
    parser.add_argument("service", nargs="?", help="such as stage/cue; without it, they are listed")
    parser.add_argument(
        "fields", nargs="*", metavar="KEY=VALUE", help="such as name=blackout or role.position.x=2"
    )
    parser.add_argument(
        "--json",
        action="store_true",
        help="print the whole result, or without a service the status",
    )


def run(arguments: argparse.Namespace) -> int:
    answer = asyncio.run(_ask(arguments, _request(arguments.fields)))
    if arguments.json:
        print(json.dumps(answer))
    elif not arguments.service:
        print(*answer["services"], sep="\n")
    else:
        print(answer["message"] or "done")
        if "link" in answer:
            print(answer["link"])
        for each in answer.get("spectators", ()):
            print(
                "{id:12} {role:10} {0:5.0f} ms  {gateway}  {name}".format(
                    1e3 * each["ping"], **each
                )
            )
    return 0


async def _ask(arguments: argparse.Namespace, request: dict[str, Any]) -> dict[str, Any]:
    client = Client(
        arguments.url,
        token=arguments.token,
        world=arguments.world,
        name="mocap call",
        interest=Interest(rate=0.1, performers=frozenset()),
        monitor=not arguments.service,
    )
    async with client:
        if arguments.service:
            return await client.call(arguments.service, **request)
        if client.welcome["role"] != "operator":
            raise MocapError("only an operator may see the status")
        for _ in range(round(STATUS_WITHIN_S * 20)):
            if client.status:
                return client.status
            await asyncio.sleep(1 / 20)
        raise MocapError("the gateway sent no status; if it is an edge, is the relay up?")


def _request(fields: list[str]) -> dict[str, Any]:
    """Every value stays text: the relay knows which are numbers."""
    request: dict[str, Any] = {}
    for field in fields:
        path, equals, value = field.partition("=")
        if not (path and equals):
            raise MocapError(f"{field!r} is not KEY=VALUE")
        *parents, key = path.split(".")
        holder: Any = request
        for parent in parents:
            holder = holder.setdefault(parent, {}) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or key in holder:
            raise MocapError(f"{path} clashes with an earlier field")
        holder[key] = value
    return request
