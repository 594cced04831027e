"""Kinect v2, through pykinect2024 or pykinect2, and its recordings."""
