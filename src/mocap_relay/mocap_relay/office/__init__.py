"""Running a world: who is connected, operators' calls, and the status. It needs no ROS.

The relay has one `Office` for each world. Every gateway, the relay's own too, has a `Desk` for it,
and the two exchange JSON objects, directly or through NATS.
"""
