"""All that Afterword knows of Gemini CLI."""
