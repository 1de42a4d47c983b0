"""Trials of fix recall, made by running real tools into errors."""
