"""Picks a reader by a file's content."""

import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from mocap_core import limits, npz_files, takes, text_files
from mocap_core.errors import BrokenFile, naming, quoted
from mocap_core.motion import Motion
from mocap_core.motion_files import bvh_reader, csv_format, mvnx, npz_format, stage_json
from mocap_core.motion_files.clip import Clip
from mocap_core.motion_files.corpus import Segment
from mocap_core.motion_files.options import BvhOptions
from mocap_core.motion_files.retarget import Findings, retarget

SUFFIXES = (".bvh", ".csv", ".npz", ".mvnx", ".json", ".jsonl", ".mcap", ".db3", ".xz")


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
    while path.suffix.lower() in SUFFIXES:
        path = path.with_suffix("")
    # macOS keeps an accent apart from its letter; a name that is typed has the two as one.
    return unicodedata.normalize("NFC", path.name)


def read_motions(path: Path | str, options: BvhOptions | None = None) -> list[Motion]:
    """Every performer in the file, on the rig. There is at least one."""
    return read_recording(Path(path), options).motions


def read_recording(path: Path, options: BvhOptions | None = None) -> Recording:
    """As `read_motions`, with the guesses and warnings."""
    if takes.is_take(path):
        with takes.Take(path) as take:
            return Recording("take", takes.take_motions(take), warnings=take.warnings)
    content, options = text_files.read_bytes(path), options or BvhOptions()
    with naming(path):
        if npz_files.is_npz(content):
            motions, segments = npz_format.read_npz(content)
            return _checked(Recording("NPZ", motions, segments=segments))
        text, performer = text_files.decode(content), performer_name(path)
        del content
        if stage_json.is_stage_json(text):
            return Recording("Unity JSON", *stage_json.read_stage_json(text, performer, options))
        if csv_format.is_csv(text):
            return _checked(Recording("CSV", csv_format.read_csv(text, performer)))
        kind, clips, warnings = _read_clips(text)
        del text
        return _checked(_retargeted(Recording(kind, [], [], warnings), clips, performer, options))


def _checked(recording: Recording) -> Recording:
    """Catches times in other units, which would else play for ever, or in the blink of an eye."""
    for motion in recording.motions:
        who, steps = quoted(motion.performer), np.diff(motion.times)
        if (seconds := np.abs(motion.times).max()) > limits.LONGEST_S:
            raise BrokenFile(f"times must be seconds, but those of {who} reach {seconds:g}")
        step = np.median(steps) if len(steps) else 1
        problem = f"the frames of {who} are {step:.3g} s apart"
        if step < limits.SHORTEST_STEP_S / 2:
            raise BrokenFile(f"times must be seconds, but {problem}")
        if step > 1:
            recording.warnings.append(f"{problem}; if that is wrong, give the times in seconds")
    return recording


def _read_clips(text: str) -> tuple[str, list[Clip], list[str]]:
    """The format's name, its skeletons, and warnings."""
    if mvnx.is_mvnx(text):
        return "MVNX", mvnx.read_mvnx(text), []
    if bvh_reader.is_bvh(text):
        return "BVH", *bvh_reader.read_bvh(text)
    if not text or text.isspace():
        raise BrokenFile("the file is empty")
    if text.startswith("version https://git-lfs"):
        raise BrokenFile("this is a Git LFS pointer, not the recording; run git lfs pull")
    raise BrokenFile(
        "not a motion file: expected BVH (HIERARCHY), MVNX, NPZ, Unity JSON, "
        "or CSV with columns such as time and hips_x",
        1,
    )


def _retargeted(
    recording: Recording, clips: list[Clip], performer: str, options: BvhOptions
) -> Recording:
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
            recording.warnings.append(f"left out {clip.names[0]}: {error}")
        else:
            recording.motions.append(motion)
            recording.findings.append(findings)
            recording.warnings.extend(findings.warnings)
    if not recording.motions:
        raise failures[0]
    return recording
