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
from mocap_drivers.health import QUIET_S, REPORT_EVERY_S, WAITING, Report

PATIENCE_S = 15.0


class _Warnings:
    def __init__(self) -> None:
        self.warnings: dict[str, None] = {}

    def info(self, message: str) -> None:
        pass

    def warning(self, message: str) -> None:
        self.warnings[message] = None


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
        for findings in threads.map(lambda each: _listen(*each), placed):
            yield from findings


def _listen(world: str, source: Source) -> list[Finding]:
    name, reports, log = source.settings.name, list[Report](), _Warnings()
    try:
        opened = sources.Source(
            source.type, source.settings, world, time.time_ns, log, reports.append
        )
    except MocapError as error:
        return [Finding(Level.PROBLEM, name, str(error))]
    with contextlib.closing(opened):
        while not _are_enough(reports, opened.device.start_s):
            opened.read()
    ok, message, *_ = reports[-1]
    if not ok:
        return [Finding(Level.PROBLEM, name, message)]
    values = max((report.values for report in reports), key=lambda each: each["rate_hz"])
    who = f"{values['performers']} performing" if values["performers"] else "data, but no body"
    passed = [Finding(Level.NOTE, name, f"earlier: {warning}") for warning in log.warnings]
    return [*passed, Finding(Level.OK, name, f"{who}, at {values['rate_hz']:.0f} Hz")]


def _are_enough(reports: list[Report], start_s: float) -> bool:
    """One silent sensor among several takes as long to notice as a silent device."""
    seconds = len(reports) * REPORT_EVERY_S
    if seconds < QUIET_S:
        return False
    last = reports[-1]
    return seconds >= PATIENCE_S or (last.message != WAITING if last.ok else seconds >= start_s)
