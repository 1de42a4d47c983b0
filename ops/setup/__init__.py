"""Writing Afterword into the agents' configuration, and taking it out again."""
