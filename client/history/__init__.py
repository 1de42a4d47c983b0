"""A project's past: asking for a recap or for a file's story, and telling either in lines."""
