"""Strategies: TOML files of rules, compiled to arrays that the engine interprets."""
