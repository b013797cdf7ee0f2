"""The one engine: what is on the table, and what a bet or a roll does to it."""
