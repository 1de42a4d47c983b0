"""The digests by which a forgotten commit is known when it comes again, even rebased or reworded."""

from collections.abc import Iterable

from ...model import identity
from ...store.columns import StoredRecord
from ...store.commits import hashes_of
from ...store.database import Database
from ...store.forgetting.quoting import text_and_versions
from ...store.identities import claim


def traces_of(hashes: Iterable[str], time: float, text: str) -> list[bytes]:
    """Returns a key for each hash, and for the author's date with the subject and with the body."""
    parts = filter(None, text.split("\n\n", 1))
    return [
        *(identity.digest("commit", name) for name in hashes),
        *(identity.digest("commit", float(time), part) for part in parts),
    ]


def leave_traces(db: Database, commit: StoredRecord) -> None:
    """Keeps the digests of a commit that is about to be forgotten. A stored one needs none."""
    hashes = hashes_of(db, commit.id)
    for text in text_and_versions(db, commit.id):
        for key in traces_of(hashes, commit.time, text):
            claim(db, key, commit.project, commit.id)
