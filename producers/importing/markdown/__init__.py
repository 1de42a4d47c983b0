"""The histories that SpecStory and aider keep as Markdown in a project's folder."""
