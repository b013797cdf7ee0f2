"""The conversation that `play` holds."""
