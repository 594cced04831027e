"""Motion matching: bodies pieced together from captured clips, then IK and foot locking."""

import numpy as np

from mocap_body import finish
from mocap_body.curves import clamp, follow, mix, ramp, spring
from mocap_body.geometry import flat, heading, raised, shorten, wrap
from mocap_body.matching import back, database, elbows, features, playback, search, wishes
from mocap_body.matching.features import FACING, HEAD, HEAD_SPEED
from mocap_body.method import State, Tracking
from mocap_body.settings import BodySettings
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Z, dot, unit
from mocap_core.poses import Poses

SEARCH_EVERY_S = 10 / 60
LOYALTY, CALM_LOYALTY, LEAST_GAIN = 0.85, 0.6, 0.004
"""Another clip must cost less than this share of the present one, and this much less again."""
REPEAT = 20
"""Going back fewer frames than this, again and again, would keep a foot about to lift."""
HEADROOM = 1.014  # Captured people never stand as tall as their bones add up to
TURN_LAG_S = 0.06
PACES = (0.8, 1.3)  # How slow and fast a clip may play, to travel as the player does
DRIFT_LAG_S, MOST_DRIFT = 0.06, 0.06
"""The clip's head moves as captured, and is drawn to the tracker. The back leans the rest."""
MOST_RISE = 0.05  # A head higher than this above its clip's takes the feet with it
TAKE_OFF = (0.06, 0.1)  # Above standing height
TUCK = 1.5  # From there the feet rise at most this much faster than the head, or the knees pop
RUNNING = (1.2, 1.8)

_HEAD, _FEET, _TOES = rig.index("head"), rig.pair("foot"), rig.pair("toes")


class Matching:
    memory = np.dtype(
        [
            ("wishes", wishes.MEMORY),
            ("playback", playback.MEMORY),
            ("finish", finish.MEMORY),
            ("age_s", float),
            ("searched_s", float),  # Time since
            ("yaw", float),
            ("yaw_speed", float),
            ("pace", float),
            ("head", complex),  # The clip's, in the world
        ]
    )

    def __init__(self, settings: BodySettings) -> None:
        self._database = found = database.load(settings.database)
        self._keys = features.keys(found.vectors.astype(np.float32))
        self._index = search.Index(self._keys, found.blocks)

    def start(self, state: State, tracking: Tracking) -> None:
        tracking = tracking._replace(scale=tracking.scale * HEADROOM)
        wish = wishes.predict(state["wishes"].copy(), tracking, self._database)
        state["yaw"], state["pace"] = np.angle(flat(wish[:, FACING])), 1
        state["head"] = flat(tracking.trackers.position("head"))
        query = features.keys(features.turned(wish, -state["yaw"]))
        playback.start(state["playback"], self._index.nearest(query))

    def step(self, state: State, tracking: Tracking) -> Poses:
        tracking, dt = tracking._replace(scale=tracking.scale * HEADROOM), tracking.dt
        wish = wishes.predict(state["wishes"], tracking, self._database)
        aside = wrap(np.angle(flat(wish[:, FACING])) - state["yaw"])
        spring(state["yaw"], state["yaw_speed"], state["yaw"] + aside, TURN_LAG_S, dt)

        playback.advance(state["playback"], self._database, dt * state["pace"])
        state["searched_s"] += dt
        # A newcomer's speed is not yet known, so the first choices are soon made again.
        wait_s = np.minimum(SEARCH_EVERY_S, state["age_s"] / 2)
        if (due := (state["searched_s"] > wait_s - dt / 2) & (state["age_s"] > 0)).any():
            self._search(state, tracking, wish, due)
        state["age_s"] += dt

        pose = playback.pose(state["playback"], self._database).astype(float)
        wanted, played = np.abs(flat(wish[:, HEAD_SPEED])), np.abs(flat(pose[:, database.TRAVEL]))
        follow(state["pace"], clamp((wanted + 0.3) / (played + 0.3), *PACES), 0.1, dt)
        offsets = self._database.offsets * tracking.scale[:, None, None]
        rough, rise = _rough(state, tracking, pose, offsets)

        contacts = ramp(pose[:, database.CONTACTS], 0.2, 0.8) * ramp(rise, 0.03, 0.0)[:, None]
        contacts = np.maximum(contacts, state["wishes"]["calm"][:, None])
        contacts *= 1 - ramp(wish[:, HEAD, 2:] - rig.REST_HEAD_HEIGHT, *TAKE_OFF)
        elbows.ease(rough.rotations)
        bodies = finish.finish(state["finish"], tracking, rough, offsets, contacts)
        wishes.observe(state["wishes"], tracking, wish, bodies, contacts)
        return bodies

    def _search(self, state: State, tracking: Tracking, wish: Floats, due: Bools) -> None:
        """Moves those who are `due` to the frames that best match their wishes and their legs."""
        now, yaw = playback.frame(state["playback"])[due], state["yaw"][due]
        playing = features.turned(self._database.vectors[now].astype(float), yaw)
        query = wishes.query(state["wishes"][due], wish[due], playing)
        query = features.keys(features.turned(query, -yaw))
        best = self._index.nearest(query)

        gaps = self._keys[[now, best]] - query
        staying, leaving = dot(gaps, gaps)[..., 0]
        calm = state["wishes"]["calm"][due]  # For them, a clip that ends is simply held
        ending = (self._database.left[now] < database.LEAD_OUT) & ~calm
        better = leaving < np.where(calm, CALM_LOYALTY, LOYALTY) * staying - LEAST_GAIN
        jumping = ending | (better & ((best > now) | (best <= now - REPEAT)))
        state["searched_s"][due] = 0
        if (who := np.flatnonzero(due)[jumping]).size:
            jumpers = state["playback"][who]
            playback.jump(jumpers, self._database, best[jumping])
            state["playback"][who] = jumpers


def _rough(state: State, tracking: Tracking, pose: Floats, offsets: Floats) -> tuple[Poses, Floats]:
    """The clips' poses in the world, and how far each was raised to be near its tracker."""
    head, scale, dt = tracking.trackers.position("head"), tracking.scale, tracking.dt
    travel = flat(pose[:, database.TRAVEL]) * heading(state["yaw"]) * scale * state["pace"]
    drift = (state["head"] + travel * dt - flat(head)) * np.exp(-dt / DRIFT_LAG_S)
    state["head"] = flat(head) + shorten(drift, MOST_DRIFT * scale)

    floor = tracking.ground(head[:, :2])
    rotations = unit(pose[:, database.ROTATIONS].reshape(-1, rig.COUNT, 4))
    rotations = quat.multiply(quat.about(Z, state["yaw"])[:, None], rotations)
    level = floor + pose[:, database.HEAD_HEIGHT] * scale
    standing = floor + rig.REST_HEAD_HEIGHT * scale / HEADROOM
    level += back.straighten(rotations, offsets, level, head[:, 2], standing)
    positions = kinematics.forward(np.zeros(3), rotations, offsets)
    positions += (raised(state["head"], level) - positions[:, _HEAD])[:, None]

    # A clip in flight flies as high as the tracker does, or not at all.
    soles = np.minimum(positions[:, _FEET, 2] + offsets[:, _TOES, 2], positions[:, _TOES, 2])
    flight = np.maximum(soles.min(axis=1) - floor - finish.feet.TOE_HEIGHT * scale, 0)
    above, slack = head[:, 2] - level, MOST_RISE * scale * ramp(flight, 0.05, 0.0)
    rise = np.maximum(above - slack, 0) + clamp(above, -flight, 0.0)
    # Only a runner leaves the ground with a head that tiptoe could explain.
    excess = (head[:, 2] - floor) / scale - rig.REST_HEAD_HEIGHT
    highest = TUCK * np.maximum(excess - TAKE_OFF[0], 0) * scale
    rise = mix(np.minimum(rise, highest - flight), rise, ramp(abs(travel), *RUNNING))
    positions[..., 2] += rise[:, None]
    return Poses(positions, rotations, np.full(positions.shape[:-1], rig.INFERRED)), rise
