"""The WebSocket gateway. It needs no ROS.

`server`, `connection`, `routes`, `assets`, `pacer` and `meter` meet sockets, files and the clock.
The rest take messages and the time, and do no I/O.
"""
