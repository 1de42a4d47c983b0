"""Telling which project a folder belongs to."""
