"""Afterword's client library. What is exported here is public, and keeps working in later releases."""

from ..shared.errors import AfterwordError, InvalidInput, NotFound, Unavailable
from ..shared.records import Hit, Record
from .async_client import AsyncClient
from .client import Client

__all__ = [
    "AfterwordError",
    "AsyncClient",
    "Client",
    "Hit",
    "InvalidInput",
    "NotFound",
    "Record",
    "Unavailable",
]
