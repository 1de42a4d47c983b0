"""Marks for the hook events that are only in memory, by which those that are lost can be counted.

A hook leaves a file named after its delivery, and whoever stores or spools the event removes it. A mark
holds no text: only a checksum of the name of the transcript, or else the session, in the payload.
"""

from collections.abc import Iterable

from ...config.home import Home


def clear_marks(home: Home, deliveries: Iterable[str]) -> None:
    """Notes that these deliveries are on the disk."""
    for delivery in deliveries:
        if delivery.isalnum():  # on a shared Redis, another machine has chosen it
            (home.unstored / delivery[:100]).unlink(missing_ok=True)
