"""All that Afterword knows of GitHub Copilot CLI."""
