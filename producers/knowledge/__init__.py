"""The knowledge base: the user's own Markdown, in the home folder."""
