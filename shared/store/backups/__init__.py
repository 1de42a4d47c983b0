"""Copies of the store: making them, and changing those that the home keeps."""
