"""Show files, launch files and the mocap command."""
