"""Gestures: taught by example, and found in any performer's movement."""
