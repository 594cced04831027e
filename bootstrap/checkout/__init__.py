"""Set-up of a checkout. It runs before anything is installed, so it uses only the stdlib."""
