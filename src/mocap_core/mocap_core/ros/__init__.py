"""QoS, message conversion and node start-up: the only part of the core that imports ROS."""
