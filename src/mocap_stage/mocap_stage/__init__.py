"""The one place that decides which bodies are on stage."""
