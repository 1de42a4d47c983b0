"""The rules for secrets that their own shape gives away, wherever they stand."""
