"""How values are spelled in columns, and the checks on them when they are read back."""
