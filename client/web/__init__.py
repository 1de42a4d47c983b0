"""The web UI and the JSON API. Only `launcher` is light to import."""
