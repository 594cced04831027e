"""`mocap train`: makes the models from recordings."""
