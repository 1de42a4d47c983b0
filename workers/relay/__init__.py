"""The relay, which hooks talk to when Redis is shared."""
