"""What commands use to reach a running graph."""
