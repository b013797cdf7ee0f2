"""Opening a database, bulk writes and reads."""
