"""Saying why a listening driver has no bodies to publish."""

import ipaddress

QUIET_S = 3.0
REPEAT_S = 60.0


class Silence:
    """`address` is the bound (host, port), and `advice` says how to make the device send."""

    def __init__(self, address: tuple[str, int], advice: str, now_s: float) -> None:
        self._host, self._port = address
        self._advice = advice
        self._warn_at_s = now_s + QUIET_S
        self._datagrams = 0
        self._silent = True

    def ended(self, now_s: float) -> bool:
        """Notes that bodies have come. True if they are the first, or the first since a warning."""
        was_silent, self._silent = self._silent, False
        self._warn_at_s, self._datagrams = now_s + QUIET_S, 0
        return was_silent

    def warning(self, datagrams: int, now_s: float) -> str | None:
        """Notes a wait that brought `datagrams` but no body, and returns words if they are due."""
        self._datagrams += datagrams
        if now_s < self._warn_at_s:
            return None
        heard, self._datagrams = self._datagrams, 0
        self._warn_at_s, self._silent = now_s + REPEAT_S, True
        where = f"UDP port {self._port} of {self._host}"
        if heard:
            return f"datagrams arrive on {where}, but hold no body: {self._advice}"
        if ipaddress.ip_address(self._host).is_loopback:
            route = "Only this machine can send here; for any other, set host to 0.0.0.0"
        else:
            route = "Check that the sender has this machine's address, and no firewall is between"
        return f"listening on {where}, but nothing arrives: {self._advice}. {route}"
