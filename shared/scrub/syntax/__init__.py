"""Readers that give the rules values, tables, phrases, shell words and dumps, each with its offsets."""
