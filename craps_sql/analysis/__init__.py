"""Reports, replays, comparisons and exact figures. These return records and print nothing."""
