"""The relay node: the only part of this package that imports ROS."""
