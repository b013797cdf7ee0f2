"""Runs and comparisons: checking what is asked, playing it in batches and storing it."""
