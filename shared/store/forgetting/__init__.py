"""The statements by which records are forgotten and purged."""
