"""Afterword's errors. Each message gives the cause and, where there is one, the remedy."""

# What reading outside data of an unexpected shape raises.
WRONG_SHAPE = (AttributeError, LookupError, TypeError, ValueError)


class AfterwordError(Exception):
    """The root of every error that Afterword raises on purpose."""


class InvalidInput(AfterwordError, ValueError):
    """The request itself is wrong; repeating it cannot help."""


class NotFound(AfterwordError, LookupError):
    """The record or project that was asked for does not exist."""


class Unavailable(AfterwordError):
    """The stack, or one stage of it, did not do its part in time."""


class StoreDamaged(AfterwordError):
    """SQLite cannot read a part of the store's file. The work in hand is not at fault."""
