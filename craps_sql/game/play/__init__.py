"""Players at a table, taking turns until they stop."""
