"""All that Afterword knows of Codex CLI."""
