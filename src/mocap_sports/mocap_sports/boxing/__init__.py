"""Boxing between two people who need not share a room."""
