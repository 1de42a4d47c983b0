"""Putting the candidates of a search in order."""
