"""`mocap bench`: measures the stack against its targets."""
