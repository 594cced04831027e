"""`mocap eval`: scores inference and detection on recordings."""
