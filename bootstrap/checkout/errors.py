"""The error that set-up reports in one line."""


class SetupError(Exception):
    """Set-up cannot go on. The message says what to do."""
