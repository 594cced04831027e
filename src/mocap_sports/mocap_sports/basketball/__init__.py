"""Basketball, mimed with no ball."""
