"""What several agents share. Their tools and hooks are put into common terms, which follow Claude Code's."""
