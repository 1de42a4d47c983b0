"""Importing transcripts, conversations and other programs' memories."""
