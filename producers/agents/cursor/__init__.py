"""All that Afterword knows of Cursor."""
