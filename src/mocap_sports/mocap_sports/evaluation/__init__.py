"""Scoring the games against labelled recordings. No game imports this."""
