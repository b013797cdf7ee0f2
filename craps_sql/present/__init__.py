"""Records as text, JSON and pictures. Nothing here prints."""
