"""Legs for skeletons whose own are out of sight, such as a Kinect user's behind a desk."""

from collections.abc import Sequence

import numpy as np

from mocap_body import height, limbs
from mocap_body.batching import join, select, share_out
from mocap_body.curves import clamp, ramp
from mocap_body.limbs import LEGS
from mocap_body.method import Ground, State, level_ground
from mocap_body.players import Players
from mocap_body.settings import BodySettings
from mocap_body.solver import BodySolver
from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Bools, Floats, Y, Z, length, unit
from mocap_core.frames import BodyFrame
from mocap_core.poses import Poses

_LEGS = np.column_stack([LEGS.joints, rig.pair("toes")])
_KNEES, _FEET = _LEGS[:, 1], _LEGS[:, 2]
_LEG_BONES = _LEGS[:, 1:3].ravel()
_LOWER_SPINE = slice(0, 3)
_ANCHOR = rig.index("upper_chest")
_GUIDES = ("hips", *rig.THREE_POINTS)
_BALL_HEIGHT = float(Poses.t_pose().position("left_toes")[2])

_FIELDS = [
    ("height", height.MEMORY),
    ("head", float, 3),
    ("bones", float, (2, 3, 3)),  # Of each leg when it was last measured; zero if it never was
    ("guessed_s", float, (2, 2)),  # How long each knee and ankle has been the source's guess
    ("missing", bool, (2, 2)),
    ("since_s", float, 2),  # Since that changed
    ("shown", float, (2, 4, 4)),  # Each leg's rotations, from the hips
    ("residue", float, (2, 4, 3)),  # From the new pose to the one shown at the change; it fades
]

DOUBT_S = 0.3
"""A sensor guesses for a moment whenever one leg passes behind the other."""
BLEND_S = 0.4
MOST_GROWTH = 0.2  # Either way, of legs that were never seen, to stand on the ground


class LegFiller:
    """Completes partly seen skeletons. Their seen joints stay exactly as they are."""

    def __init__(self, settings: BodySettings | None = None, ground: Ground | None = None) -> None:
        self._settings = settings = settings or BodySettings()
        self._ground = ground or level_ground(settings.floor)
        self._solver = BodySolver(settings, ground)
        self._doubted = rig.INFERRED if settings.fill_legs == "guessed" else rig.LOST
        self._players = Players(_FIELDS)
        self._sources: set[str] = set()
        self._last: dict[tuple[str, int], BodyFrame] = {}

    def fill(self, frames: Sequence[BodyFrame]) -> list[BodyFrame]:
        """The frames, in order, with only those bodies that need legs or have needed them.

        Legs that are found again are still passed on, since the stage would wait for half a
        second before it went back to the source.
        """
        wanted = [chosen for frame in frames if (chosen := self._choose(frame))]
        filled: dict[int, BodyFrame] = {}
        for batch in self._players.turns([frame for frame, _ in wanted]):
            given = [wanted[index][0] for index in batch]
            fresh, rows, state = self._players.admit(given)
            if len(rows):
                before = join([wanted[index][1] for index in batch])[fresh]
                bodies = self._fill(state, given, fresh, before)
                self._players.write(rows, state)
                filled |= {batch[n]: each for n, each in share_out(given, fresh, bodies).items()}
        return [filled[index] for index in sorted(filled)]

    def age(self, seconds: float) -> None:
        """Lets time pass, and forgets the bodies that have been silent for `forget_after`."""
        for key in self._players.age(seconds, self._settings.forget_after):
            self._players.forget(key)
            self._solver.forget(key)
        self._sources = {source for source, _ in self._players.keys}
        if len(self._last) > 4096:
            self._last.clear()

    def _choose(self, frame: BodyFrame) -> tuple[BodyFrame, Poses] | None:
        """The bodies to fill, and the pose that each was in a frame ago."""
        source, seen = frame.origin.source, frame.poses.confidences
        if self._settings.fill_legs == "never" or source in self._settings.fill_except:
            return None
        if frame.rig != rig.NAME or not frame.ids:
            return None
        last = self._last.get((source, frame.origin.part), frame)
        self._last[source, frame.origin.part] = frame
        legs = seen[:, _LEG_BONES].min(axis=1)
        if source not in self._sources and legs.min() > self._doubted:
            return None
        # A body that is a guess all over was inferred already.
        doubted = np.where(seen[:, _ANCHOR] > rig.INFERRED, self._doubted, rig.LOST)
        needs = (legs <= doubted) & (seen[:, [_ANCHOR, rig.index("head")]].min(axis=1) > rig.LOST)
        bodies = [n for n, id in enumerate(frame.ids) if needs[n] or (source, id) in self._players]
        if not bodies:
            return None
        self._sources.add(source)
        chosen = select(frame, bodies)
        self._players.rows(source, chosen.ids)  # At once, for the frames that wait behind this
        if last.ids != frame.ids or last.origin.epoch != frame.origin.epoch:
            last = frame
        return chosen, last.poses[bodies]

    def _fill(self, state: State, frames: list[BodyFrame], fresh: Bools, before: Poses) -> Poses:
        seen = join([frame.poses for frame in frames])[fresh]
        first = np.isinf(state["gap_s"])
        dt = clamp(state["gap_s"], 0.001, 0.1)
        offsets, standing = self._build(state, seen, before, dt)
        guides = share_out(frames, fresh, seen.only(_GUIDES), standing)
        inferred = join([each.poses for each in self._solver.solve(list(guides.values()))])

        # The legs hang from the hips, so hips that are lost too must come from the method.
        rotations, lost = seen.rotations.copy(), seen.confidences <= rig.LOST
        rotations[:, _LOWER_SPINE] = np.where(
            lost[:, _LOWER_SPINE, None],
            inferred.rotations[:, _LOWER_SPINE],
            rotations[:, _LOWER_SPINE],
        )
        missing = self._missing(state, seen, dt, first & ~_measured(before).any(axis=1))
        placed = _place(seen, rotations, offsets)
        rotations[:, _LEGS] = _legs(rotations, offsets, placed, inferred, missing)

        from_hips = quat.inverse(before.rotations[:, :1, None])
        state["shown"][first] = quat.multiply(from_hips, before.rotations[:, _LEGS])[first]
        sudden = first[:, None] & ~_measured(before)
        blending = _blend(state, rotations, missing, dt, sudden)

        made = np.zeros_like(lost)
        made[:, _LOWER_SPINE], made[:, _LEGS[:, 0]] = lost[:, _LOWER_SPINE], lost[:, _LEGS[:, 0]]
        made[:, _KNEES] = missing[..., 0] | blending[..., 0]
        made[:, _LEGS[:, 2:]] = (missing[..., 1] | blending[..., 1])[..., None]
        positions = np.where(made[..., None], _place(seen, rotations, offsets), seen.positions)
        return Poses(positions, rotations, np.where(made, rig.INFERRED, seen.confidences))

    def _build(self, state: State, seen: Poses, before: Poses, dt: Floats) -> tuple[Floats, Floats]:
        """Each body's bones, with legs of its own if they were ever measured, and its height."""
        offsets = seen.offsets()
        for poses, bones in ((before, before.offsets()), (seen, offsets)):
            measured = _measured(poses)
            state["bones"][measured] = bones[:, _LEGS[:, 1:]][measured]
        known = np.asarray(state["bones"].any(axis=(2, 3)))
        ever = np.asarray(known.any(axis=1))
        own = np.where(known[..., None, None], state["bones"], state["bones"][:, ::-1] * (1, -1, 1))
        offsets, average = _mended(offsets, seen.confidences > rig.LOST)
        offsets[:, _LEGS[:, 1:]] = np.where(
            ever[:, None, None, None], own, average[:, _LEGS[:, 1:]]
        )
        standing = offsets[:, 1:6, 2].sum(axis=1) - offsets[:, _LEGS[0], 2].sum(axis=1)
        standing += _BALL_HEIGHT

        head = seen.position("head")
        speed = length(head - state["head"])[:, 0] / dt
        state["head"] = head
        upright = quat.rotate(seen.rotation("head"), Z)[:, 2]
        above = head[:, 2] - self._ground(head[:, :2])
        stood = height.standing_height(state["height"], 0 * dt, above, upright, speed, dt)
        leg = length(offsets[:, _LEGS[0, 1:3]]).sum(axis=(1, 2))
        growth = np.minimum((stood - standing) / leg, MOST_GROWTH) * ~ever
        growth *= ramp(growth, -2 * MOST_GROWTH, -MOST_GROWTH)  # Anyone lower is sitting
        offsets[:, _LEG_BONES] *= 1 + growth[:, None, None]
        return offsets, standing + growth * leg

    def _missing(self, state: State, seen: Poses, dt: Floats, at_once: Bools) -> Bools:
        """(bodies, 2, 2) which knees and ankles to make up. An ankle goes with its knee."""
        confidence = seen.confidences[:, _LEGS[:, 1:3]]
        waited = state["guessed_s"] + np.where(at_once, np.inf, dt)[:, None, None]
        state["guessed_s"] = np.where(confidence <= self._doubted, waited, 0)
        missing: Bools = (confidence <= rig.LOST) | (state["guessed_s"] > DOUBT_S)
        missing[..., 1] |= missing[..., 0]
        return missing


def _measured(poses: Poses) -> Bools:
    """(bodies, 2) for each leg."""
    whole = poses.confidences[:, _LEGS[:, 1:3]].min(axis=2) > rig.INFERRED
    bones = np.diff(poses.positions[:, LEGS.joints], axis=2)
    measured: Bools = whole & (length(bones).min(axis=(2, 3)) > 0.05)
    return measured


def _mended(offsets: Floats, seen: Bools) -> tuple[Floats, Floats]:
    """The bones with average ones for those not seen, and an average body of the same size.

    A source may put its lost joints anywhere, even all in one place.
    """
    whole = (seen & seen[:, rig.PARENTS])[..., None]
    upper = slice(1, _LEGS[0, 0])
    own, usual = (
        (length(each) * whole)[:, upper].sum(axis=1) for each in (offsets, rig.REST_OFFSETS)
    )
    average = rig.REST_OFFSETS * clamp(own / np.maximum(usual, 0.01), 0.3, 2)[..., None]
    return np.where(whole, offsets, average), average


def _place(seen: Poses, rotations: Floats, offsets: Floats) -> Floats:
    positions = kinematics.forward(np.zeros(3), rotations, offsets)
    return positions + (seen.positions - positions)[:, _ANCHOR, None]


def _legs(
    rotations: Floats, offsets: Floats, placed: Floats, inferred: Poses, missing: Bools
) -> Floats:
    """(bodies, 2, 4, 4) legs that go from the real hips, or knees, to the inferred feet."""
    ankles = inferred.positions[:, _FEET].copy()
    # This body's feet need not be as thick as the method's.
    ankles[..., 2] += (inferred.offsets() - offsets)[:, _LEGS[:, 3], 2]
    to_ankles = ankles - placed[:, _LEGS[:, 0]]
    hinges = limbs.carried_hinges(LEGS, inferred.rotations, offsets, to_ankles)
    whole = inferred.rotations[:, _LEGS]
    whole[:, :, :2] = limbs.reach(LEGS, inferred.rotations, offsets, to_ankles, hinges)

    # Under a seen knee, the shin can only swing on its hinge, and must stay out of the ground.
    legs = rotations[:, _LEGS]
    to_ankles = ankles - placed[:, _KNEES]
    drop = np.minimum(-to_ankles[..., 2:], shin := length(offsets[:, _FEET]))
    aside = unit(to_ankles * (1, 1, 0)) * np.sqrt(np.maximum(shin**2 - drop**2, 0))
    local = quat.rotate(quat.inverse(legs[:, :, 0]), aside - Z * drop)
    bend = clamp(np.arctan2(-local[..., 0], -local[..., 2]), 0, LEGS.most_bend)
    shins = quat.multiply(legs[:, :, 0], quat.about(Y, bend))
    lower = np.concatenate([legs[:, :, :1], shins[:, :, None], whole[:, :, 2:]], axis=2)
    knee, ankle = missing[..., 0, None, None], missing[..., 1, None, None]
    return np.where(knee, whole, np.where(ankle, lower, legs))


def _blend(state: State, rotations: Floats, missing: Bools, dt: Floats, sudden: Bools) -> Bools:
    """Eases each leg, in place, out of the pose that it was in when it was lost or found.

    Returns which knees and ankles (bodies, 2, 2) this moves.
    """
    hips = rotations[:, :1, None]
    legs = quat.multiply(quat.inverse(hips), rotations[:, _LEGS])
    changed = (missing != state["missing"]).any(axis=2) & ~sudden
    turn = quat.to_rotvec(quat.multiply(state["shown"], quat.inverse(legs)))
    # A thigh that was seen all along is left alone.
    untouched = ~missing[..., 0] & ~state["missing"][..., 0] & ~state["residue"][:, :, 0].any(-1)
    turn[untouched, 0] = 0
    state["residue"][changed] = turn[changed]
    state["since_s"] = state["since_s"] * ~changed + dt[:, None]
    state["missing"] = missing
    state["residue"][state["since_s"] >= BLEND_S] = 0
    fading = state["residue"] * ramp(state["since_s"], BLEND_S, 0.0)[..., None, None]
    state["shown"] = legs = quat.multiply(quat.from_rotvec(fading), legs)
    moved = fading.any(axis=-1)
    rotations[:, _LEGS] = np.where(moved[..., None], quat.multiply(hips, legs), rotations[:, _LEGS])
    return np.stack([moved[..., 0], moved.any(axis=-1)], axis=-1)
