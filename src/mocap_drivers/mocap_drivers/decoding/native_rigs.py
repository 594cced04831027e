"""Describing a device's own skeleton."""

from collections.abc import Iterable, Sequence

from mocap_drivers.capture import NativeRig


def chained_rig(name: str, chains: Iterable[tuple[str | None, Sequence[str]]]) -> NativeRig:
    """From runs of joints, each after the joint that it hangs from, or None for the root's."""
    joints: list[str] = []
    parents: list[int] = []
    for parent, chain in chains:
        parents.append(-1 if parent is None else joints.index(parent))
        parents += range(len(joints), len(joints) + len(chain) - 1)
        joints += chain
    return NativeRig(name, tuple(joints), tuple(parents))
