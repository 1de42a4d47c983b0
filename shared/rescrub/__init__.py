"""Scrubbing again what is already stored, when the rules or the user's patterns have become stricter."""
