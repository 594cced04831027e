"""What tests in several packages share."""
