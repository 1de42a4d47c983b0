"""Forgetting on request, with all that was derived from what is forgotten."""
