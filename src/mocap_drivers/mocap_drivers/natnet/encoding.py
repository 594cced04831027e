"""The server's packets, in each version's layout."""

import socket
import struct

import numpy as np

from mocap_core.errors import MocapError
from mocap_drivers.natnet import protocol
from mocap_drivers.natnet.definitions import Definitions, Kind, RigidBody
from mocap_drivers.natnet.protocol import INT, Frame, Message, ServerInfo, Version

LARGEST_PAYLOAD = 65503


def encode_server_info(server: ServerInfo) -> bytes:
    address, port = server.group or ("0.0.0.0", 0)
    versions = 0, 0, 0, 0, *server.version, 0, 0
    connection = server.clock_hz, port, server.group is not None, socket.inet_aton(address)
    payload = protocol.SERVER.pack(server.application.encode(), *versions, *connection)
    return _packet(Message.SERVER_INFO, payload)


def encode_definitions(definitions: Definitions, version: Version) -> bytes:
    each = [(Kind.RIGID_BODY, _rigid_body(body, version)) for body in definitions.rigid_bodies]
    for name, id, bones in definitions.skeletons:
        parts = [_rigid_body(bone, version) for bone in bones]
        each.append(
            (Kind.SKELETON, b"".join([_text(name), INT.pack(id), INT.pack(len(bones)), *parts]))
        )
    sections = (_section(kind, data, version) for kind, data in each)
    return _packet(Message.DEFINITIONS, INT.pack(len(each)) + b"".join(sections))


def encode_frame(frame: Frame, version: Version) -> bytes:
    skeletons = b"".join(
        INT.pack(id) + INT.pack(len(bones)) + bones.tobytes()
        for id, bones in frame.skeletons.items()
    )
    empty = _section(0, b"", version)
    parts = (
        INT.pack(frame.number),
        empty * 2,  # Marker sets and unlabelled markers
        _section(len(frame.rigid_bodies), frame.rigid_bodies.tobytes(), version),
        _section(len(frame.skeletons), skeletons, version),
        empty * (4 if version >= protocol.SIZED else 3),  # [Assets,] markers, plates and devices
        protocol.tail(version).pack(
            frame.seconds, frame.exposure_ticks, frame.sent_ticks, frame.flags
        ),
    )
    return _packet(Message.FRAME, b"".join(parts))


def _rigid_body(body: RigidBody, version: Version) -> bytes:
    rest = body.rest if version >= protocol.REST_ROTATIONS else ()
    count = len(body.markers)
    names = range(count if version >= protocol.MARKER_NAMES else 0)
    parts = (
        _text(body.name),
        struct.pack("<ii", body.id, body.parent),
        np.array([*body.offset, *rest], "<f4").tobytes(),
        INT.pack(count),
        body.markers.astype("<f4").tobytes(),
        bytes(4 * count),
        *(_text(f"Marker{number + 1}") for number in names),
    )
    return b"".join(parts)


def _section(lead: int, data: bytes, version: Version) -> bytes:
    return INT.pack(lead) + (INT.pack(len(data)) if version >= protocol.SIZED else b"") + data


def _text(text: str) -> bytes:
    return text.replace("\0", "").encode(errors="replace") + b"\0"


def _packet(message: Message, payload: bytes) -> bytes:
    if len(payload) > LARGEST_PAYLOAD:
        raise MocapError("that many skeletons do not fit in NatNet's one datagram; send fewer")
    return protocol.pack(message, payload)
