"""Motions as glTF 2.0: a skinned figure for each performer, and one animation of them all."""

import base64
import json
import shutil
import struct
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from mocap_core import kinematics, quat, rig
from mocap_core.arrays import Floats, Z, length
from mocap_core.axes import Y_UP
from mocap_core.errors import MocapError
from mocap_core.motion_files import humanoid
from mocap_core.motion_files.reels import EvenClock, Reel

_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_COMPONENTS = {"<f4": 5126, "|u1": 5121}
_VERTICES = 34962
_LARGEST_GLB = 2**32 - 1
# A bone of unit length along z, widest near its start, as animators draw one.
_RING = [(1, 0, 0.2), (0, 1, 0.2), (-1, 0, 0.2), (0, -1, 0.2)]
_BONE = np.array(
    [
        corner
        for a, b in zip(_RING, _RING[1:] + _RING[:1], strict=True)
        for corner in (a, b, (0, 0, 1), b, a, (0, 0, 0))
    ]
)


def write_glb(file: IO[bytes], reels: Sequence[Reel], scratch: IO[bytes]) -> None:
    document = _Document(reels, scratch)
    text = json.dumps(document.parts | {"buffers": [{"byteLength": document.size}]}).encode()
    text += b" " * (-len(text) % 4)
    if (size := 28 + len(text) + document.size) > _LARGEST_GLB:
        raise MocapError("a .glb holds at most 4 GB; choose one performer")
    file.write(struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text)
    file.write(struct.pack("<I4s", document.size, b"BIN\0"))
    scratch.seek(0)
    shutil.copyfileobj(scratch, file)


def write_gltf(file: IO[bytes], reels: Sequence[Reel], scratch: IO[bytes]) -> None:
    """With its numbers inside it, so that it is one file too."""
    document = _Document(reels, scratch)
    buffer = f'"byteLength": {document.size}, "uri": "data:application/octet-stream;base64,'
    file.write(f'{json.dumps(document.parts)[:-1]}, "buffers": [{{{buffer}'.encode())
    scratch.seek(0)
    while block := scratch.read(3 << 16):
        file.write(base64.b64encode(block))
    file.write(b'"}]}\n')


class _Document:
    """The JSON, as `parts`. The buffer goes to `data`, where tracks are filled in piecemeal."""

    def __init__(self, reels: Sequence[Reel], data: IO[bytes]) -> None:
        self._data, self.size = data, 0
        self._animation: dict[str, Any] = {"name": "take", "samplers": [], "channels": []}
        material = {"baseColorFactor": [0.8, 0.8, 0.8, 1], "metallicFactor": 0}
        self.parts: dict[str, Any] = {
            "asset": {"version": "2.0", "generator": "mocap"},
            "scene": 0,
            "scenes": [{"nodes": []}],
            "materials": [{"pbrMetallicRoughness": material}],
            "animations": [self._animation],
            **{part: [] for part in ("nodes", "meshes", "skins", "accessors", "bufferViews")},
        }
        self._clock = clock = EvenClock(reels)
        last = float(np.float32((clock.frames - 1) * clock.step))
        self._times = self._reserve(clock.frames, 1, min=[0.0], max=[last])
        done = 0
        for times in clock.blocks():
            self._fill(self._times, done, (done + np.arange(len(times))) * clock.step)
            done += len(times)
        for number, reel in enumerate(reels, start=1):
            self._animate(reel, self._add_figure(reel, humanoid.prefix(number, len(reels))))

    def _add(self, part: str, **item: Any) -> int:
        self.parts[part].append(item)
        return len(self.parts[part]) - 1

    def _reserve(
        self, count: int, width: int, kind: str = "<f4", vertices: bool = False, **limits: Any
    ) -> int:
        size = count * width * np.dtype(kind).itemsize
        use = {"target": _VERTICES} if vertices else {}
        view = self._add("bufferViews", buffer=0, byteOffset=self.size, byteLength=size, **use)
        self.size += size
        form = {"componentType": _COMPONENTS[kind], "type": _TYPES[width]}
        return self._add("accessors", bufferView=view, count=count, **form, **limits)

    def _fill(self, accessor: int, first: int, rows: NDArray[Any], kind: str = "<f4") -> None:
        packed = rows.astype(kind)
        start = self.parts["bufferViews"][accessor]["byteOffset"]
        self._data.seek(start + first * packed.nbytes // len(rows))
        self._data.write(packed.tobytes())

    def _store(self, rows: NDArray[Any], kind: str = "<f4", **more: Any) -> int:
        accessor = self._reserve(len(rows), rows.shape[1], kind, **more)
        self._fill(accessor, 0, rows, kind)
        return accessor

    def _add_figure(self, reel: Reel, prefix: str) -> list[int]:
        """In a T-pose at the origin. Returns its joints' nodes."""
        offsets = reel.first.poses[0].offsets()
        rest = kinematics.forward(np.zeros(3), quat.identity(rig.COUNT), offsets)
        offsets[0, 2] = reel.first.head_height - rest[rig.index("head"), 2]
        rest += offsets[0]
        joints: list[int] = []
        for name, parent, offset in zip(humanoid.NAMES, rig.PARENTS, offsets, strict=True):
            place = Y_UP.vectors_out(offset).tolist()
            joints.append(self._add("nodes", name=prefix + name, translation=place))
            if parent >= 0:
                self.parts["nodes"][joints[parent]].setdefault("children", []).append(joints[-1])
        unbind = np.tile(np.eye(4), (rig.COUNT, 1, 1))
        unbind[:, 3, :3] = -Y_UP.vectors_out(rest)  # glTF lists a matrix column by column
        matrices = self._store(unbind.reshape(-1, 16))
        skin = self._add("skins", joints=joints, skeleton=joints[0], inverseBindMatrices=matrices)
        mesh = self._add_mesh(*_bones(rest))
        self.parts["scenes"][0]["nodes"] += [
            self._add("nodes", name=reel.performer, children=joints[:1]),
            self._add("nodes", name=f"{reel.performer} figure", mesh=mesh, skin=skin),
        ]
        return joints

    def _add_mesh(self, corners: Floats, owners: NDArray[Any]) -> int:
        corners = Y_UP.vectors_out(corners).astype(np.float32)
        limits = {"min": corners.min(axis=0).tolist(), "max": corners.max(axis=0).tolist()}
        weights = np.tile([1, 0, 0, 0], (len(owners), 1))
        attributes = {
            "POSITION": self._store(corners, vertices=True, **limits),
            "JOINTS_0": self._store(weights * owners[:, None], "|u1", vertices=True),
            "WEIGHTS_0": self._store(weights, vertices=True),
        }
        return self._add("meshes", primitives=[{"attributes": attributes, "material": 0}])

    def _animate(self, reel: Reel, joints: list[int]) -> None:
        targets = [(joints[0], "translation", 3), *((joint, "rotation", 4) for joint in joints)]
        tracks = [self._reserve(self._clock.frames, width) for _, _, width in targets]
        samplers, channels = self._animation["samplers"], self._animation["channels"]
        for (node, path, _), track in zip(targets, tracks, strict=True):
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": self._times, "output": track})
        done = 0
        for poses in reel.sampled(self._clock):
            local = Y_UP.rotations_out(kinematics.to_local(poses.rotations))
            values = [
                Y_UP.vectors_out(poses.position("hips")),
                *(local / length(local)).swapaxes(0, 1),
            ]
            for track, rows in zip(tracks, values, strict=True):
                self._fill(track, done, rows)
            done += len(poses)


def _bones(rest: Floats) -> tuple[Floats, NDArray[Any]]:
    """The corners of the figure's triangles, and the joint that moves each."""
    bones = [(parent, rest[joint] - rest[parent]) for joint, parent in enumerate(rig.PARENTS)][1:]
    bones += [(rig.index(joint), np.array(tip)) for joint, tip in humanoid.TIPS.items()]
    corners, owners = [], []
    for owner, bone in bones:
        if (size := float(np.linalg.norm(bone))) > 1e-3:
            width = 0.08 if rig.JOINTS[owner] == "head" else min(size / 4, 0.045)
            shape = _BONE * [width, width, size]
            corners.append(rest[owner] + quat.rotate(quat.between(Z, bone), shape))
            owners.append(owner)
    return np.concatenate(corners), np.repeat(owners, len(_BONE))
