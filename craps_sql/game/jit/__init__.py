"""Running one source as plain Python or compiled by Numba."""
