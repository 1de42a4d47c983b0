"""The things that every other part speaks of: records, events and errors. Standard library only."""
