"""A performer's frame as the datagrams of each output."""

from mocap_core import rig, unity_stage
from mocap_core.axes import UNITY
from mocap_core.poses import Poses
from mocap_drivers.outputs.follower import Performance
from mocap_drivers.outputs.settings import VRCHAT_TRACKERS, VmcOutSettings, VrchatOutSettings
from mocap_drivers.vmc import encoder, osc


def vmc(performance: Performance, settings: VmcOutSettings) -> list[bytes]:
    pose = performance.pose
    scaled = Poses(pose.positions * settings.scale, pose.rotations, pose.confidences)
    return encoder.encode(performance.seconds, scaled, performance.hands, performance.shapes)


def vrchat(performance: Performance, settings: VrchatOutSettings) -> list[bytes]:
    """A tracker whose joint is lost is left out, and the others keep their numbers."""
    trackers = {
        str(number): joints
        for number, (name, joints) in enumerate(VRCHAT_TRACKERS.items(), start=1)
        if name in settings.trackers
    }
    if settings.head != "none":
        trackers["head"] = "head", "head"
    pose, messages = performance.pose, []
    angles = unity_stage.euler_angles(pose.rotations)
    for name, (joint, bone) in trackers.items():
        if pose.confidence(joint) > rig.LOST:
            address, position = (
                f"/tracking/trackers/{name}",
                UNITY.vectors_out(pose.position(joint)),
            )
            messages.append(osc.message(f"{address}/position", "fff", *position))
            if name != "head" or settings.head == "pose":
                messages.append(osc.message(f"{address}/rotation", "fff", *angles[rig.index(bone)]))
    return osc.bundles(messages)
