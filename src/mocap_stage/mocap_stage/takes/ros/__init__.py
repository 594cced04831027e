"""The recorder and the replayer as nodes."""
