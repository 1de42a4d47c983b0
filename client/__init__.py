"""Afterword's client library. What is exported here is public, and keeps working in later releases."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..shared.model.errors import AfterwordError, InvalidInput, NotFound, Unavailable
    from ..shared.model.history import FileStory, Recap
    from ..shared.model.records import Brief, Forgotten, Hit, Record
    from ..shared.model.verdict import Verdict
    from .async_client import AsyncClient
    from .client import Client

__all__ = [
    "AfterwordError",
    "AsyncClient",
    "Brief",
    "Client",
    "FileStory",
    "Forgotten",
    "Hit",
    "InvalidInput",
    "NotFound",
    "Recap",
    "Record",
    "Unavailable",
    "Verdict",
]

_SOURCES = {
    "..shared.model.errors": ("AfterwordError", "InvalidInput", "NotFound", "Unavailable"),
    "..shared.model.history": ("FileStory", "Recap"),
    "..shared.model.records": ("Brief", "Forgotten", "Hit", "Record"),
    "..shared.model.verdict": ("Verdict",),
    ".async_client": ("AsyncClient",),
    ".client": ("Client",),
}

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """Imports an exported name at its first use, since the command line lies within this package."""
        for module, names in _SOURCES.items():
            if name in names:
                return getattr(import_module(module, __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
