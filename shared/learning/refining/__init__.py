"""What the user's own model is shown (`excerpts`), what it is asked (`questions`), and how it must answer."""
