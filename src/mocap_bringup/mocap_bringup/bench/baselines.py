"""What the relay is compared with: servers that send the same message to everyone, and no more."""

import contextlib
import logging
import socket
from typing import Any

from mocap_bringup.bench.pacing import on_time
from mocap_bringup.bench.spectators import Audience, Reader, client_frame, open_websocket
from mocap_bringup.bench.stand import DRAIN_S
from mocap_bringup.bench.worker import Worker, cpu_seconds
from mocap_relay.gateway.packets import TEXT
from mocap_relay.protocol import to_json


class BareSockets:
    """The floor: one `send` for each spectator, with no protocol at all."""

    def __init__(self) -> None:
        self._server = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self._clients: list[socket.socket] = []

    def address(self) -> tuple[int, int]:
        return self._server.getsockname()[1], 0

    @staticmethod
    def connect(port: int, channel: int) -> socket.socket:
        return socket.create_connection(("127.0.0.1", port))

    def play(self, payload: bytes, spectators: int, frames: int, rate: float) -> None:
        while len(self._clients) < spectators:
            self._clients.append(self._server.accept()[0])
            self._clients[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for _ in on_time(frames, rate):
            for client in self._clients:
                client.sendall(payload)

    def close(self) -> None:
        self._server.close()


class Foxglove:
    """foxglove-sdk's WebSocket server, with every avatar in one message and no ROS intake."""

    def __init__(self) -> None:
        import foxglove

        logging.disable()  # It logs an error for each spectator that hangs up.
        self._server = foxglove.start_server(host="127.0.0.1", port=0)
        self._channel = foxglove.Channel(
            "/skeletons", message_encoding="cdr", schema=_schema(foxglove)
        )

    def address(self) -> tuple[int, int]:
        return self._server.port, self._channel.id()

    @staticmethod
    def connect(port: int, channel: int) -> socket.socket:
        connection = open_websocket(port, "/", "foxglove.sdk.v1")
        greeting = b""
        while b'"advertise"' not in greeting and (more := connection.recv(65_536)):
            greeting += more
        request = {"op": "subscribe", "subscriptions": [{"id": 1, "channelId": channel}]}
        connection.sendall(client_frame(TEXT, to_json(request)))
        return connection

    def play(self, payload: bytes, spectators: int, frames: int, rate: float) -> None:
        for _ in on_time(frames, rate):
            self._channel.log(payload)

    def close(self) -> None:
        self._server.stop()


def _schema(foxglove: Any) -> Any:
    return foxglove.Schema(name="bench/msg/Poses", encoding="ros2msg", data=b"uint8[] data")


def measure(
    server: type[BareSockets | Foxglove],
    payload: bytes,
    spectators: int,
    seconds: float,
    rate: float,
) -> tuple[float, float]:
    """The server's CPU seconds for each message delivered, and the percentage delivered."""
    frames = round(seconds * rate)
    with contextlib.closing(Worker(f"{__name__}:{server.__name__}")) as worker:
        worker.start("address")
        address = worker.result()
        readers = [Reader(server.connect(*address)) for _ in range(spectators)]
        with contextlib.closing(Audience(readers)) as audience:

            def play(frames: int) -> tuple[float, int]:
                cpu, received = cpu_seconds(worker.process), sum(r.bytes for r in readers)
                worker.start("play", payload, spectators, frames, rate)
                audience.read_until(worker.done)
                worker.result()
                audience.read_for(DRAIN_S)
                return cpu_seconds(worker.process) - cpu, sum(r.bytes for r in readers) - received

            play(5)
            message_bytes = play(1)[1] / spectators  # With the server's own framing
            cpu, received = play(frames)
    messages = received / message_bytes
    return cpu / messages, 100 * messages / (frames * spectators)
