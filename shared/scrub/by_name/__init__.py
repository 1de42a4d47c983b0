"""The rules for secrets that a name beside them gives away, such as `DB_PASSWORD`."""
