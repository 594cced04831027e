"""The plumbing that the drivers' nodes share."""
