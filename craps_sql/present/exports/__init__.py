"""Files that we write for the user."""
