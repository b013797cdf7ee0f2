"""The commands. Each is a thin twin of a library call, and imports it only when it runs."""
