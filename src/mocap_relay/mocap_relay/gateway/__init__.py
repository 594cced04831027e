"""The WebSocket gateway. It needs no ROS, and only `server` touches a socket or a clock."""
