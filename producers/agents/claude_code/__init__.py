"""All that Afterword knows of Claude Code."""
