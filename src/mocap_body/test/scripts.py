"""Scripted trackers, and measures of the bodies that come of them."""

import numpy as np

from mocap_body.settings import BodySettings
from mocap_body.solver import BodySolver
from mocap_core import quat, rig
from mocap_core.arrays import X, Y, Z, unit
from mocap_core.axes import Axes
from mocap_core.frames import BodyFrame, Origin
from mocap_core.motion import Motion
from mocap_core.poses import Poses

HEIGHT = rig.REST_HEAD_HEIGHT
BALL_HEIGHT = 0.02
AIR_S = 0.6
OPENXR = Axes(np.array([[0.0, 0, -1], [-1, 0, 0], [0, 1, 0]]))
SIDE = np.array([1, -1])


def ticks(seconds, rate=60):
    return np.arange(round(seconds * rate) + 1) / rate


def ease(t, start, end):
    return (1 - np.cos(np.pi * np.clip((t - start) / (end - start), 0, 1))) / 2


def travel(t, speed, start=0.5, stop=np.inf):
    """Distance covered by someone who takes 0.6 s to reach `speed`, and as long to stop."""

    def since(moment):
        u = np.maximum(t - moment, 0)
        return np.where(u < 0.6, u * u / 1.2, u - 0.3)

    return speed * (since(start) - since(stop))


def trackers(t, x=0.0, y=0.0, z=0.0, yaw=0.0, look=0.0, left=None, right=None, height=HEIGHT):
    """A head `z` above standing height that looks `look` aside, with hands relative to it."""
    x, y, z, yaw, look, _ = np.broadcast_arrays(x, y, z, yaw, look, t)
    poses, facing = Poses.lost(len(t)), quat.about(Z, yaw)
    poses.position("head")[:] = head = np.stack([x, y, height + z], axis=-1)
    poses.rotation("head")[:] = quat.about(Z, yaw + look)
    for name, sign, hand in (("left_hand", 1, left), ("right_hand", -1, right)):
        hand = np.array([0.03, 0.23 * sign, -0.67] if hand is None else hand)
        poses.position(name)[:] = head + quat.rotate(facing, hand * height / HEIGHT)
        poses.rotation(name)[:] = quat.multiply(facing, quat.about(X, -sign * np.pi / 2))
    poses.confidences[:, [rig.index(joint) for joint in rig.THREE_POINTS]] = rig.MEASURED
    return poses


def walker(t, forward=0.0, left=0.0, stop=np.inf, z=0.0, **others):
    """Someone who travels with their head as much lower as real people carry it."""
    dip = 0.025 * min(np.hypot(forward, 2 * left), 2.5) * (ease(t, 0.5, 1) - ease(t - stop, 0, 0.6))
    return trackers(t, travel(t, forward, stop=stop), travel(t, left, stop=stop), z - dip, **others)


def leap(t):
    """Down, up through a ballistic flight from 1.5 s, and down again to absorb it."""
    u, speed = t - 1.5, 9.81 * AIR_S / 2
    outside = np.maximum(-u, u - AIR_S)
    return np.where(
        outside < 0,
        speed * u - 9.81 * u * u / 2,
        -speed * outside * np.exp(-outside / 0.2) * ease(outside, 1.2, 0.4),
    )


def lose(poses, frames, *joints):
    for joint in joints:
        poses.confidence(joint)[frames] = rig.LOST
        poses.position(joint)[frames] = 0
    return poses


def wild(frames):
    """The time and 60 players' senseless trackers, for each frame."""
    random, shape = np.random.default_rng(0), (60, rig.COUNT)
    spread = np.geomspace(1e-9, 3, shape[0])[:, None, None]
    for time in np.cumsum(random.choice([1e-6, 0.01, 0.03, 0.4], frames)):
        poses = Poses(
            random.normal(size=(*shape, 3)) * spread
            + [0, 0, 1] * (np.arange(60) % 3)[:, None, None],
            unit(random.integers(-1, 2, (*shape, 4)).astype(float)),
            random.choice([rig.LOST, rig.MEASURED], shape, p=[0.2, 0.8]),
        )
        poses.positions[random.random(shape) < 0.05] = np.nan
        poses.rotations[random.random(shape) < 0.05] = np.inf
        yield time, poses


def headset(path, every):
    """The times and trackers in a real headset's recording."""
    table = np.genfromtxt(path, delimiter=",", skip_header=1)[::every]
    devices, poses = table[:, 1:22].reshape(-1, 3, 7), Poses.lost(len(table))
    joints = [rig.index(joint) for joint in rig.THREE_POINTS]
    poses.positions[:, joints] = OPENXR.vectors_in(devices[..., :3])
    poses.rotations[:, joints] = OPENXR.rotations_in(devices[..., 3:])
    poses.confidences[:, joints] = np.isfinite(devices).all(axis=-1)
    return table[:, 0], poses


def frame(poses, time, source="vr", epoch=0, ids=None, height=HEIGHT):
    ids = tuple(ids or map(str, range(len(poses))))
    origin = Origin(source, epoch, round(time * 1000), round(time * 1e9))
    return BodyFrame(origin, ids, ids, poses, np.broadcast_to(height, len(ids)))


def perform(t, scripts, height=HEIGHT, ground=None, **settings):
    """The inferred motion for each named script, all solved as one crowd."""
    crowd = Poses.stack(list(scripts.values()))
    solver = BodySolver(BodySettings(**settings), ground)
    frames = solver.solve([frame(crowd[:, n], time, height=height) for n, time in enumerate(t)])
    bodies = Poses.stack([each.poses for each in frames])
    return {name: Motion(str(name), t, bodies[:, n]) for n, name in enumerate(scripts)}


def during(motion, start, end=np.inf):
    kept = (motion.times >= start) & (motion.times <= end)
    return Motion(motion.performer, motion.times[kept], motion.poses[kept])


def both(motion, joint):
    """(frames, 2, 3) positions of the left and the right."""
    return np.stack([motion.poses.position(f"{side}_{joint}") for side in rig.SIDES], axis=1)


def turns(motion, joint):
    return np.stack([motion.poses.rotation(f"{side}_{joint}") for side in rig.SIDES], axis=1)


def bend(motion, *joints):
    """Degrees by which the middle of three joints is bent, (frames, 2)."""
    a, b = np.diff([both(motion, joint) for joint in joints], axis=0)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(axis=-1)))


def knees(motion):
    return bend(motion, "upper_leg", "lower_leg", "foot")


def facing(motion, joint="hips"):
    return np.degrees(np.unwrap(quat.yaw(motion.poses.rotation(joint))))


def heel_raise(motion):
    """Degrees of each foot's pitch; negative with the toes up."""
    return np.degrees(np.arcsin(-quat.rotate(turns(motion, "foot"), X)[..., 2]))


def heels(motion):
    return both(motion, "foot") + quat.rotate(turns(motion, "foot"), np.array([-0.05, 0, -0.08]))


def soles(motion):
    """Height of each foot's lowest point."""
    return np.minimum(heels(motion)[..., 2], both(motion, "toes")[..., 2] - BALL_HEIGHT)


def speeds(motion, points):
    shape = (-1,) + (1,) * (points.ndim - 2)
    return np.linalg.norm(np.diff(points, axis=0), axis=-1) / np.diff(motion.times).reshape(shape)


def slip(motion):
    """Speed over the ground of each foot's stiller end, whenever the foot is on the ground."""
    ends = [speeds(motion, end[..., :2]) for end in (heels(motion), both(motion, "toes"))]
    down = soles(motion) < 0.001
    return np.minimum(*ends)[down[1:] & down[:-1]]


def steps(motion):
    """How many times each foot leaves the ground and moves."""
    moving = (speeds(motion, both(motion, "toes")[..., :2]) > 0.1) & (soles(motion)[1:] > 0.005)
    return (moving[1:] & ~moving[:-1]).sum(axis=0)


def foot_gap(motion):
    """How far the left ankle is to the left of the right one."""
    left, right = both(motion, "foot").swapaxes(0, 1)
    return ((left - right) * quat.rotate(motion.poses.rotation("hips"), Y)).sum(axis=-1)


def fastest_turn(motion):
    """Of any joint, in radians a second."""
    rotations = motion.poses.rotations
    return (quat.angle_between(rotations[1:], rotations[:-1]).T / np.diff(motion.times)).max()
