"""A table that is played by hand: its felt, and what is said at it."""
