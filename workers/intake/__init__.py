"""The intake, which hands new entries to the pools."""
