"""A whole body from a headset and two controllers."""
