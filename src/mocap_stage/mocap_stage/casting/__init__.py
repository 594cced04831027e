"""Roles, and the bodies that play them. Nothing here imports ROS."""
