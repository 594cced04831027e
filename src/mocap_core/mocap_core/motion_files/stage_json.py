"""Recordings of a Unity stage: its JSON messages, one a line, with no times."""

import json
import re
from collections.abc import Iterator

import numpy as np

from mocap_core import avatar, quat, rig, settings, unity_stage
from mocap_core.errors import BrokenFile, MocapError, quoted
from mocap_core.motion import Motion
from mocap_core.motion_files.options import AUTO, BvhOptions
from mocap_core.motion_files.retarget import Findings
from mocap_core.tables import HEAD_CHARACTERS
from mocap_core.unity_stage import Message

FRAME_RATE = 60.0
"""That of a script which writes in `Update`, on the commonest displays."""

_OPTIONS = ("frame_rate", "skip_frames", "rest_pose")
_GUESSING_FRAMES = 200
_LONGEST_MESSAGE = 2**16
"""Characters: all that a datagram holds."""
_LATER_LINE = re.compile(r"\n[^\S\n]*\S")
_KEYS = {
    key.lower(): key
    for key in ("playerName", "worldPosition", "skeletonDataPos", "skeletonDataRot", *"xyz")
}
_JSON = json.JSONDecoder(
    parse_int=float, object_pairs_hook=lambda pairs: {_KEYS.get(k.lower()): v for k, v in pairs}
)
"""As `unity_stage.JSON`, for keys in any letter case: .NET's own serialiser writes capitals."""
_SEPARATORS = re.compile(r"[\s,\[\]\ufeff]*")


def is_stage_json(text: str) -> bool:
    return '"skeletondata' in text[:HEAD_CHARACTERS].lower()


def read_stage_json(
    text: str, performer: str, options: BvhOptions
) -> tuple[list[Motion], list[Findings], list[str]]:
    """A motion for each `playerName`, with findings and warnings. `performer` names the unnamed."""
    for key, field in settings.fields(BvhOptions).items():
        if key not in _OPTIONS and getattr(options, key) != settings.default_of(field):
            raise MocapError(f"{key} does not apply to Unity JSON; only {', '.join(_OPTIONS)} do")
    warnings: list[str] = []
    frames: dict[str, dict[int, Message]] = {}
    frame = 0
    for message in _messages(text, warnings):
        own = frames.setdefault(message.name or performer, {})
        frame += frame in own  # A frame lasts until somebody in it comes again.
        own[frame] = message
    read = [_motion(name, own, options) for name, own in frames.items()]
    return [motion for motion, _ in read], [findings for _, findings in read], warnings


def _messages(text: str, warnings: list[str]) -> Iterator[Message]:
    """Line breaks do not matter, so an indented file or a JSON array reads too."""
    end, line, any_read = 0, 1, False
    skipped = []
    while (start := text.find("{", end)) >= 0:
        line += text.count("\n", end, start)
        if any_read and not _SEPARATORS.fullmatch(text, end, start):
            skipped.append(line)
        try:
            value, size = _JSON.raw_decode(text[start : start + _LONGEST_MESSAGE])
            end = start + size
            yield unity_stage.message(value)
        except (ValueError, RecursionError) as error:
            if not any_read or _LATER_LINE.search(text, start):
                raise _broken(error, line) from None
            warnings.append(f"left out line {line}, the last, which is broken or cut short")
            break
        except MocapError as error:
            raise BrokenFile(str(error), line) from None
        line, any_read = line + text.count("\n", start, end), True
    if not any_read:
        raise BrokenFile("there is no JSON object", 1)
    if skipped:
        warnings.append(f"left out text that is not JSON, first before line {skipped[0]}")


def _broken(error: Exception, line: int) -> BrokenFile:
    if not isinstance(error, json.JSONDecodeError):
        return BrokenFile("broken JSON: it nests too deeply", line)
    if error.pos > _LONGEST_MESSAGE - 100:
        return BrokenFile(f"a message is longer than {_LONGEST_MESSAGE} characters", line)
    return BrokenFile(f"broken JSON: {error.msg}", line + error.lineno - 1)


def _motion(name: str, frames: dict[int, Message], options: BvhOptions) -> tuple[Motion, Findings]:
    messages, skipped = list(frames.values()), max(options.skip_frames, 0)
    if skipped >= len(messages):
        raise MocapError(f"skip_frames: {quoted(name)} has only {len(messages)} frames")
    bones = unity_stage.bones(messages, unity_stage.hangs_from_armature(messages[0]))
    if options.rest_pose == "first_frame":
        try:
            rest = avatar.measure_rest(bones.frame(0), quat.identity(rig.COUNT))
        except MocapError as error:
            raise MocapError(f"{quoted(name)} does not start in a T-pose: {error}") from None
    elif options.rest_pose == "zero":
        rest = avatar.PLAIN
    else:
        spread = bones.rotations[:: len(messages) // _GUESSING_FRAMES + 1]
        rest = avatar.guess_rest(bones._replace(rotations=spread))
    poses = unity_stage.poses(bones, rest)[skipped:]
    rate = options.frame_rate or FRAME_RATE
    guess = "zero" if avatar.is_plain(rest) else "motion"
    findings = Findings(
        {"frame_rate": f"{rate:g}", "rest_pose": options.rest_pose.replace(AUTO, guess)},
        {
            joint: avatar.bone_name(joint) if sent else "filled in"
            for joint, sent in zip(rig.JOINTS, bones.sent, strict=True)
        },
        np.zeros(poses.confidences.shape),
        [],
    )
    return Motion(name, (np.array(list(frames))[skipped:] - skipped) / rate, poses), findings
