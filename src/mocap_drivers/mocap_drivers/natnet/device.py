"""A client of Motive's NatNet server."""

import contextlib
import ipaddress
import select
import time
from typing import Any

from mocap_core.errors import MocapError
from mocap_drivers.capture import Capture
from mocap_drivers.device import Clock, Device
from mocap_drivers.natnet.decoder import RETRY_S, Decoder
from mocap_drivers.natnet.settings import NatNetSettings
from mocap_drivers.natnet.sockets import GroupListener, ipv4
from mocap_drivers.udp import Datagram, Listener


class NatNetDevice(Device):
    """Unicast frames come back to the socket that sends the commands."""

    def __init__(self, settings: NatNetSettings, now_ns: Clock) -> None:
        self._server = ipv4(settings.server), settings.command_port
        address = ipaddress.ip_address(self._server[0])
        if address.is_multicast or address.is_unspecified:
            raise MocapError(f"server must be the address of Motive's machine, not {address}")
        self.where = f"UDP port {settings.command_port} of {settings.server}"
        self._now_ns, self._may_join = now_ns, settings.multicast
        self._is_local = address.is_loopback
        self._decoder = Decoder(settings)
        self._commands = Listener("127.0.0.1" if self._is_local else "0.0.0.0", 0)
        self._joined: tuple[tuple[str, int], Listener] | None = None

    def read(self, timeout_s: float) -> Capture:
        problems = self._ask()
        sockets = [self._commands, *(self._joined[1:] if self._joined else ())]
        datagrams: list[Datagram] = []
        for ready in select.select(sockets, [], [], min(timeout_s, RETRY_S))[0]:
            # Windows reports here that an earlier request found nobody listening.
            with contextlib.suppress(ConnectionResetError):
                datagrams += [each for each in ready.take(0, self._now_ns) if self._is_ours(each)]
        capture = self._decoder.decode(datagrams)
        capture.packets = len(datagrams)
        capture.problems += problems
        return capture

    def explain_silence(self, heard: bool) -> str:
        server = self._decoder.server
        if server is None and heard:
            return f"{self.where} answers, but not as a server of NatNet 3 or 4"
        if server is None or not self._decoder.is_answering:
            route = "set server to its address" if self._is_local else "check the firewall"
            return (
                f"Motive does not answer on {self.where}: start it, enable NatNet in its streaming "
                f"settings, and choose this address as its Local Interface. If it is on another "
                f"machine, {route}"
            )
        who = f"{server.application} answers on {self.where}"
        if self._decoder.is_streaming:
            return (
                f"{who}, but its frames hold nothing that is tracked: enable Skeletons and Rigid "
                "Bodies in its streaming settings, and check that they are in view"
            )
        if server.group and not self._may_join:
            return (
                f"{who}, but multicasts: set its Transmission Type to Unicast, or multicast: true"
            )
        route = "multicast on this network" if server.group else "the firewall"
        return f"{who}, but no frames come: put it in Live mode or play a take, and check {route}"

    def close(self) -> None:
        self._leave()
        self._commands.close()

    def _ask(self) -> list[MocapError]:
        """A network that is down is tried again with the next request."""
        try:
            requests = self._decoder.requests(time.monotonic())
            for request in requests:
                self._commands.sendto(request, self._server)
            if requests and self._may_join:
                self._follow_group()
        except OSError as error:
            return [MocapError(f"cannot send to {self.where}: {error.strerror}")]
        except MocapError as error:
            return [error]
        return []

    def _follow_group(self) -> None:
        group = self._decoder.server.group if self._decoder.server else None
        if self._joined and self._joined[0] != group:
            self._leave()
        if group and not self._joined:
            self._joined = group, GroupListener(group, self._server)

    def _leave(self) -> None:
        if self._joined:
            self._joined[1].close()
        self._joined = None

    def _is_ours(self, datagram: Datagram) -> bool:
        """Every Motive on a network uses the same group unless told otherwise."""
        sender: Any = datagram.sender
        return bool(sender[0] == self._server[0])


def open_device(settings: NatNetSettings, now_ns: Clock) -> Device:
    return NatNetDevice(settings, now_ns)
