"""Afterword's client library. What is exported here is public, and keeps working in later releases."""

from ..shared.errors import AfterwordError, InvalidInput, NotFound, Unavailable
from ..shared.learning.judge import Verdict
from ..shared.records import Brief, Forgotten, Hit, Record
from .async_client import AsyncClient
from .client import Client

__all__ = [
    "AfterwordError",
    "AsyncClient",
    "Brief",
    "Client",
    "Forgotten",
    "Hit",
    "InvalidInput",
    "NotFound",
    "Record",
    "Unavailable",
    "Verdict",
]
