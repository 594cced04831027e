"""A VR headset, its controllers and extra trackers: live from SteamVR, or from a recording."""
