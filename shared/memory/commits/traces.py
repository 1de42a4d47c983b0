"""The digests by which a forgotten commit is known when it comes again, even rebased or reworded."""

from collections.abc import Iterable

from ...model import identity


def traces_of(hashes: Iterable[str], time: float, text: str) -> list[bytes]:
    """Returns a key for each hash, and for the author's date with the subject and with the body."""
    parts = filter(None, text.split("\n\n", 1))
    return [
        *(identity.digest("commit", name) for name in hashes),
        *(identity.digest("commit", float(time), part) for part in parts),
    ]
