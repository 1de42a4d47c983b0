"""Every use case that changes the store."""
