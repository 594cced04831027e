"""A report on a basketball player's shots."""
