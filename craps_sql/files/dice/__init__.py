"""Logs of dice, as people keep them. What could be read in two ways is refused."""
