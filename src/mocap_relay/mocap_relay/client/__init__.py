"""The Python client. It needs no ROS.

async with Client("http://127.0.0.1:3000") as client:
    async for item in client:
        if isinstance(item, Frame):
            print(item.names, item.poses.position("head"))
"""

from mocap_relay.client.connection import Client
from mocap_relay.client.media import Media, Picture, Voice
from mocap_relay.client.mirror import Event, Frame, Thing
from mocap_relay.client.participant import Participant
from mocap_relay.interest import Interest, View
from mocap_relay.presence import Presence
from mocap_relay.protocol import Refusal

__all__ = [
    "Client",
    "Event",
    "Frame",
    "Interest",
    "Media",
    "Participant",
    "Picture",
    "Presence",
    "Refusal",
    "Thing",
    "View",
    "Voice",
]
