"""`mocap bench`: real processes under load, measured against their targets."""
