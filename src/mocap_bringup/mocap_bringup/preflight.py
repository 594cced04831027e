"""What a valid show file can still get wrong: the files and ports that it names."""

import errno
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path

from mocap_body.settings import BodySettings
from mocap_bringup.graph import stage_settings
from mocap_bringup.progress import warn
from mocap_bringup.show import Show
from mocap_core import settings
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.takes import Take
from mocap_drivers.catalog import open_device
from mocap_stage.casting.recordings import read_understudy
from mocap_stage.settings import IDLE


def check_files(show: Show) -> None:
    """Reads each recording, model and database as its node will. Looks for the gateway's keys."""
    for source in show.sources:
        try:
            if getattr(source.settings, "file", None):
                open_device(source.type, source.settings, time.time_ns).close()
            if skeleton := getattr(source.settings, "skeleton", None):
                read_motions(skeleton)
        except MocapError as error:
            raise (source.place.error(error) if source.place else error) from None
    for world in show.worlds:
        _check_body(show.worlds[world].body)
        if path := show.worlds[world].replay.take:
            with Take(path) as take:
                take.bodies_topic()
        stage = stage_settings(show, world, Path())
        for role in stage.roles():
            if role.understudy not in ("", IDLE):
                read_understudy(stage.recording(role.understudy), role.understudy_performer)
    check_gateway_files(show)
    for missing in missing_assets(show):
        warn(missing)


def _check_body(body: BodySettings) -> None:
    # Imported late, so that a show with the shipped model pays nothing.
    if body.method == "matching":
        from mocap_body.matching import database

        database.load(body.database)
    elif body.method == "learned" and body.model:
        from mocap_body.learned import model

        if not body.model.exists():
            raise MocapError(
                f"the body's model is missing: make it with mocap train body --out {body.model} "
                "FOLDER, or leave out model to use ours"
            )
        model.load(body.model)


def check_gateway_files(show: Show) -> None:
    for key in settings.fields(show.gateway):
        file = getattr(show.gateway, key)
        if isinstance(file, Path) and key != "assets" and not file.is_file():
            hint = "; mocap token makes it" if key == "secret_file" else ""
            raise MocapError(f"the gateway's {key} is missing: {file}{hint}")
    folder = show.gateway.assets
    if folder and not os.path.isdir(folder):  # noqa: PTH112 Path's raises for too long a name
        raise MocapError(f"the gateway's assets must be a folder, and there is none at {folder}")
    for world in show.worlds.values():
        if world.assets and not folder:
            raise MocapError(
                f"the show names {world.assets[0]}, but no asset folder: "
                "add one, such as gateway: {assets: assets}"
            )


def missing_assets(show: Show) -> Iterator[str]:
    """Words for each. The show can go on, since the viewer draws something plain in its place."""
    if not (folder := show.gateway.assets):
        return
    for name in dict.fromkeys(name for world in show.worlds.values() for name in world.assets):
        path = Path(os.path.realpath(folder / name))
        if not os.path.isfile(path):  # noqa: PTH113 As above
            yield f"the asset {name} is not in {folder}"
        elif not path.is_relative_to(folder.resolve()):
            yield f"the asset {name} is a link out of {folder}, and will not be served"


def check_ports(show: Show) -> None:
    """Names a busy port before anything starts, or its owner would be taken for our gateway."""
    check_gateway_port(show)
    for source in show.sources:
        if source.port:
            host = getattr(source.settings, "host", "127.0.0.1")
            _try_port(f"the source {source.settings.name!r}", host, source.port, socket.SOCK_DGRAM)


def check_gateway_port(show: Show) -> None:
    _try_port("the gateway", show.gateway.host, show.gateway.port, socket.SOCK_STREAM)


def _try_port(user: str, host: str, port: int, kind: socket.SocketKind) -> None:
    name = f"{'TCP' if kind == socket.SOCK_STREAM else 'UDP'} port {port}"
    try:
        family, *_, address = socket.getaddrinfo(host or "0.0.0.0", port, type=kind)[0]
        with socket.socket(family, kind) as probe:
            # The connections of a show that has just ended do not make its port busy.
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, kind == socket.SOCK_STREAM)
            probe.bind(address)
    except UnicodeError:
        raise MocapError(f"{user} cannot listen on {host!r}: it is not an address") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise MocapError(
                f"{name} is already in use: stop the program that has it, or give {user} another"
            ) from None
        raise MocapError(f"{user} cannot listen on {host}, {name}: {error.strerror}") from None
