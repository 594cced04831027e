"""Rokoko Studio, through its JSON v3 live stream."""
