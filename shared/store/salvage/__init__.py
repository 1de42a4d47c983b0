"""Saving all that can be read of a damaged store."""
