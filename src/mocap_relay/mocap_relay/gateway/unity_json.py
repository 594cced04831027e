"""State for existing Unity receivers: one `SkeletonDataWrapper` message for each avatar."""

from mocap_core import unity_stage
from mocap_relay.codec.layout import Table
from mocap_relay.gateway import packets
from mocap_relay.gateway.packets import Packet
from mocap_relay.gateway.scene import Scene
from mocap_relay.protocol import PERFORMER


def encode(scene: Scene, picks: Table, time: int, precision: int, sight: int) -> Packet | None:
    names = {slot: e["name"] for slot, e in scene.roster.items() if e["kind"] == PERFORMER}
    for slot in scene.hidden_from(sight):
        names.pop(slot, None)
    # These receivers do not interpolate, so only each avatar's newest pose is of use.
    newest = {int(pick["slot"]): row for row, pick in enumerate(picks) if pick["slot"] in names}
    if not newest:
        return None
    picks = picks[list(newest.values())]
    positions, rotations = scene.history.poses(picks["slot"], picks["version"])
    messages = unity_stage.encode(
        [names[slot] for slot in newest], positions, rotations, len(names), precision
    )
    frames = [packets.frame(packets.TEXT, message.encode()) for message in messages]
    # They do not acknowledge either, but every WebSocket library answers a ping once it has
    # read that far, which serves as well.
    frames.append(packets.ping(time.to_bytes(6, "little")).framed)
    return Packet(b"", b"".join(frames))
