"""Turning a strategy's rules into a plan."""
