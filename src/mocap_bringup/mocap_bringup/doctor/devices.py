"""A show's ports and devices, tried one by one while it is not running."""

import contextlib
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from mocap_bringup import preflight
from mocap_bringup.doctor import Finding, Level
from mocap_bringup.show import Show, Source
from mocap_core.errors import MocapError
from mocap_drivers import source as sources
from mocap_drivers.health import Report

PATIENCE_S = 15.0


class _NoLog:
    def info(self, message: str) -> None:
        pass

    warning = info


def examine(show: Show) -> Iterator[Finding]:
    try:
        preflight.check_gateway_files(show)
        preflight.check_gateway_port(show)
        yield Finding(Level.OK, "gateway", f"can serve {show.gateway.url}")
    except MocapError as error:
        yield Finding(Level.PROBLEM, "gateway", str(error))
    placed = [(name, source) for name, world in show.worlds.items() for source in world.sources]
    # All at once, since each silent one takes seconds to give up on.
    with ThreadPoolExecutor(max(len(placed), 1)) as threads:
        yield from threads.map(lambda each: _listen(*each), placed)


def _listen(world: str, source: Source) -> Finding:
    name, reports = source.settings.name, list[Report]()
    deadline = time.monotonic() + PATIENCE_S
    try:
        with contextlib.closing(
            sources.Source(
                source.type, source.settings, world, time.time_ns, _NoLog(), reports.append
            )
        ) as opened:
            while not (reports and _is_verdict(reports[-1])) and time.monotonic() < deadline:
                opened.read()
    except MocapError as error:
        return Finding(Level.PROBLEM, name, str(error))
    ok, message, values, _ = reports[-1]
    if ok:
        message = f"{values['performers']} performing, at {values['rate_hz']:.0f} Hz"
    return Finding(Level.OK if ok else Level.PROBLEM, name, message)


def _is_verdict(report: Report) -> bool:
    return report.silent or report.values["rate_hz"] > 0
