"""Afterword's client library. What is exported here is public, and keeps working in later releases."""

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
