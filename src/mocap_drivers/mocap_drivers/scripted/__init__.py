"""Performers made of formulas, so that a show needs neither a device nor a download."""
