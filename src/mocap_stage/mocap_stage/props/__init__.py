"""Things that people pick up, and that fall, spin or are driven by another node."""
