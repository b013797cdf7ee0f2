"""A simulation's rows: writing them, loading its table, and reading its history."""
