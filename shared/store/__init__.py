"""SQLite, the record from which everything else is derived."""
