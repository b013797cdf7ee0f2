"""Results as a notebook shows them, and as DataFrames."""
