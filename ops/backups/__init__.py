"""Copying the store, and putting a copy in its place."""
