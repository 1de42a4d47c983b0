"""The rules for secrets that their file, or the command that reads or takes them, gives away."""
