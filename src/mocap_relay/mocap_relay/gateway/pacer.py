"""When a world sends."""

import asyncio

from mocap_relay import clock
from mocap_relay.gateway.world import World

# Sending costs the same for one avatar as for a hundred, so sources that are out of step with
# each other share a tick. Half a frame keeps a lone source from ever waiting.
LEAST_GAP_FRAMES = 0.5
# At most this share of the time goes on sending, so that input and acknowledgements are read.
MOST_TIME_SENDING = 0.6
WAIT_FOR_PARTS_S = 0.008


class Pacer:
    """Ticks a world as soon as a frame is in: a fixed timer would add half a frame of latency."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._earliest = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._planned = 0.0

    def poke(self, *, complete: bool = True) -> None:
        """Call after feeding the scene. Unless `complete`, more parts of the frame are coming."""
        if self._world.scene.has_news:
            self._plan(0 if complete else WAIT_FOR_PARTS_S)

    def tidy(self) -> None:
        self._world.tidy(clock.now())
        # The roster may have changed, and thinned-out poses may have settled.
        if clock.now() > self._earliest + 0.1:
            self._plan(0)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def _plan(self, wait: float) -> None:
        now = clock.now()
        when = max(now + wait, self._earliest)
        if self._timer and self._planned <= when:
            return
        self.stop()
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
