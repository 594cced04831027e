"""The part of the props that needs ROS."""
