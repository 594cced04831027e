"""Sets a checkout up, or makes a wheel of it. Little is installed yet, so it uses the stdlib."""
