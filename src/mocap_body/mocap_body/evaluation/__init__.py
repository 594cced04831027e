"""Scores inferred bodies against recordings. Nothing that runs in a show imports this."""
