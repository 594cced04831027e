"""Bodies as the standard ROS messages that rviz and robots read."""
