"""Rules that turn activity into memories, with no LLM. Plain functions: no Redis, no SQLite."""
