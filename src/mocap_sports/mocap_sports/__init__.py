"""Ball physics and games played by moving."""
