"""What a stored simulation did: reports, replays and verification."""
