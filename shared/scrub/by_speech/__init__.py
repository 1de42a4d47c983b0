"""The rules for secrets that a person's words give away, in many languages."""
