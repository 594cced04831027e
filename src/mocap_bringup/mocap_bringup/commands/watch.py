"""`mocap watch`: a headless spectator."""

import argparse
import asyncio
import contextlib
import json
import statistics
import sys
from typing import Any

from mocap_bringup.arguments import add_gateway, add_seconds
from mocap_bringup.stopping import until_signalled
from mocap_core.arrays import Floats
from mocap_relay.client import Client, Event, Frame

SUMMARY_EVERY_S = 2.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_gateway(parser, "anyone's")
    add_seconds(parser, "stop after watching this long")
    parser.add_argument("--json", action="store_true", help="a line for each frame and event")


def run(arguments: argparse.Namespace) -> int:
    if sys.stderr.isatty():
        print("Connecting ...", file=sys.stderr)
    until_signalled(lambda: asyncio.run(_watch(arguments)))
    return 0


async def _watch(arguments: argparse.Namespace) -> None:
    async with Client(arguments.url, token=arguments.token, world=arguments.world) as client:
        show = _print_json if arguments.json else _print_summaries
        with contextlib.suppress(asyncio.TimeoutError):
            await asyncio.wait_for(show(client), arguments.seconds)


async def _print_json(client: Client) -> None:
    async for item in client:
        line = _frame_line(item) if isinstance(item, Frame) else _event_line(item)
        print(json.dumps(line), flush=True)


def _frame_line(frame: Frame) -> dict[str, Any]:
    poses = frame.poses
    columns = (
        frame.times,
        _short(poses.positions),
        _short(poses.rotations),
        poses.confidences.tolist(),
    )
    keys = ("time", "positions", "rotations", "confidences")
    return {
        "time": frame.time,
        "performers": {
            name: dict(zip(keys, row, strict=True))
            for name, *row in zip(frame.names, *columns, strict=True)
        },
        "objects": {
            thing.name: {
                "kind": thing.kind,
                "position": _short(thing.position),
                "rotation": _short(thing.rotation),
            }
            for thing in frame.objects
        },
    }


def _short(values: Floats) -> Any:
    return values.astype(float).round(5).tolist()


def _event_line(event: Event) -> dict[str, Any]:
    line = {"time": event.time, "event": event.kind, "performer": event.performer}
    return line | {key: value for key, value in event.details.items() if key not in line}


async def _print_summaries(client: Client) -> None:
    print(f"Watching {client.welcome['world']} as {client.welcome['role']}", file=sys.stderr)
    frames: list[tuple[Frame, float]] = []

    async def summarise() -> None:
        while True:
            counted = client.bytes_received
            await asyncio.sleep(SUMMARY_EVERY_S)
            traffic = (client.bytes_received - counted) / SUMMARY_EVERY_S / 1000
            if not frames:
                print("nobody is on stage" if client.connected else "reconnecting", flush=True)
                continue
            names, latency = frames[-1][0].names, statistics.median(late for _, late in frames)
            listed = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if names[6:] else "")
            print(f"{listed}: {traffic:.1f} kB/s, {1000 * latency:.0f} ms from capture", flush=True)
            frames.clear()

    summaries = asyncio.create_task(summarise())
    try:
        async for item in client:
            if isinstance(item, Frame):
                frames.append((item, client.now() - item.time))
            else:
                print(
                    item.kind,
                    item.performer,
                    json.dumps(item.details) if item.details else "",
                    flush=True,
                )
    finally:
        summaries.cancel()
