"""When a world sends."""

import asyncio

from mocap_relay import clock
from mocap_relay.gateway.media import GATHER_S
from mocap_relay.gateway.world import World

# Sending costs the same for one avatar as for a hundred, so sources that are out of step with
# each other share a tick. Half a frame keeps a lone source from ever waiting.
LEAST_GAP_FRAMES = 0.5
# At most this share of the time goes on sending, so that input and acknowledgements are read.
MOST_TIME_SENDING = 0.6
WAIT_FOR_PARTS_S = 0.008
WAIT_FOR_PERFORMERS_S = 0.018
"""The audience's bodies can go with the performers' next frame."""


class Pacer:
    """Ticks a world as soon as a frame is in: a fixed timer would add half a frame of latency."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._earliest = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._planned = 0.0
        self._media_timer: asyncio.TimerHandle | None = None
        world.media.on_news = self._plan_media

    def poke(self, within: float = 0.0) -> None:
        """Call after feeding the scene. `within` seconds, more may come that can share the tick."""
        if self._world.scene.has_news:
            self._plan(within)

    def tidy(self) -> None:
        self._world.tidy(clock.now())
        # The roster may have changed, and thinned-out poses may have settled.
        if clock.now() > self._earliest + 0.1:
            self._plan(0)

    def stop(self) -> None:
        for timer in filter(None, (self._timer, self._media_timer)):
            timer.cancel()
        self._timer = self._media_timer = None

    def _plan_media(self) -> None:
        if not self._media_timer:
            loop, due = asyncio.get_running_loop(), clock.now() + GATHER_S
            self._media_timer = loop.call_later(GATHER_S, self._flush_media, due)

    def _flush_media(self, due: float) -> None:
        self._media_timer, now = None, clock.now()
        self._world.media.flush(now, now - due)

    def _plan(self, wait: float) -> None:
        now = clock.now()
        when = max(now + wait, self._earliest)
        if self._timer and self._planned <= when:
            return
        if self._timer:
            self._timer.cancel()
        self._planned = when
        self._timer = asyncio.get_running_loop().call_later(when - now, self._tick)

    def _tick(self) -> None:
        self._timer = None
        started = clock.now()
        self._world.tick(started)
        self._earliest = started + max(
            LEAST_GAP_FRAMES / self._world.scene.history.rate,
            (clock.now() - started) / MOST_TIME_SENDING,
        )
