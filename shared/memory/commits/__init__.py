"""Keeping a project's commits as its repositories have them."""
