"""Plays a recording as a live source."""
