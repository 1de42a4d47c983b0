"""What a word looks like on its own: an identifier, a common word, a password or a random string."""
