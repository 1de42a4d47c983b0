"""Which project a folder belongs to, and what the user can do when that has gone wrong."""
