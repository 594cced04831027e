"""Picks a reader by a file's content."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mocap_core import takes, text_files
from mocap_core.errors import MocapError
from mocap_core.motion import Motion
from mocap_core.motion_files import bvh_reader, csv_format, mvnx, npz_format, stage_json
from mocap_core.motion_files.corpus import Segment
from mocap_core.motion_files.options import BvhOptions
from mocap_core.motion_files.problems import BrokenFile
from mocap_core.motion_files.retarget import Findings, retarget

_SUFFIXES = (".bvh", ".csv", ".npz", ".mvnx", ".json", ".jsonl", ".mcap", ".db3", ".xz")


@dataclass(frozen=True, eq=False)
class Recording:
    """A file's motions, and what a person may want to know about how they were read."""

    format: str
    motions: list[Motion]
    findings: list[Findings] = field(default_factory=list)
    """One for each motion, if the file has a skeleton of its own."""
    warnings: list[str] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    """One for each motion, if the file is a corpus."""


def performer_name(path: Path) -> str:
    """The file's name without its format's suffixes: `10_01.daz.bvh.xz` gives `10_01.daz`."""
    while path.suffix.lower() in _SUFFIXES:
        path = path.with_suffix("")
    return path.name


def read_motions(path: Path | str, options: BvhOptions | None = None) -> list[Motion]:
    """Every performer in the file, on the rig. There is at least one."""
    return read_recording(Path(path), options).motions


def read_recording(path: Path, options: BvhOptions | None = None) -> Recording:
    """As `read_motions`, with the guesses and warnings."""
    if takes.is_take(path):
        with takes.Take(path) as take:
            return Recording("take", takes.take_motions(take), warnings=take.warnings)
    content = text_files.read_bytes(path)
    text = None if npz_format.is_npz(content) else text_files.decode(content, path)
    try:
        if text is None:
            motions, segments = npz_format.read_npz(content)
            return Recording("NPZ", motions, segments=segments)
        del content
        return _read_text(text, performer_name(path), options or BvhOptions())
    except MocapError as error:
        line = f":{error.line}" if isinstance(error, BrokenFile) and error.line else ""
        raise MocapError(f"{path}{line}: {error}") from None


def _read_text(text: str, performer: str, options: BvhOptions) -> Recording:
    if stage_json.is_stage_json(text):
        return Recording("Unity JSON", *stage_json.read_stage_json(text, performer, options))
    if csv_format.is_csv(text):
        return Recording("CSV", csv_format.read_csv(text, performer))
    if mvnx.is_mvnx(text):
        kind, clips, warnings = "MVNX", mvnx.read_mvnx(text), list[str]()
    elif bvh_reader.is_bvh(text):
        kind, (clips, warnings) = "BVH", bvh_reader.read_bvh(text)
    elif not text.strip():
        raise BrokenFile("the file is empty")
    elif text.startswith("version https://git-lfs"):
        raise BrokenFile("this is a Git LFS pointer, not the recording; run git lfs pull")
    else:
        raise BrokenFile(
            "not a motion file: expected BVH (HIERARCHY), MVNX, NPZ, Unity JSON, "
            "or CSV with columns such as time and hips_x",
            1,
        )
    recording = Recording(kind, [], [], warnings)
    failures = []
    for clip in clips:
        count = len(recording.motions)
        if options.frame_rate:
            clip = replace(clip, times=np.arange(len(clip.times)) / options.frame_rate)
        try:
            motion, findings = retarget(
                clip, f"{performer} {count + 1}" if count else performer, options
            )
        except BrokenFile as error:
            # A prop or a camera can have a ROOT of its own.
            failures.append(error)
            warnings.append(f"left out {clip.names[0]}: {error}")
        else:
            recording.motions.append(motion)
            recording.findings.append(findings)
            warnings += findings.warnings
    if not recording.motions:
        raise failures[0]
    return recording
