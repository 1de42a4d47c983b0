"""All that Afterword knows of OpenCode."""
