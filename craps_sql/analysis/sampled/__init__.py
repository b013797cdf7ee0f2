"""What many trials add up to."""
