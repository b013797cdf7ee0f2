"""What is behind the lab: its form, its jobs and the processes that carry them out."""
