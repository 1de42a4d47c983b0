"""The digests by which a forgotten commit is known when it comes again, even rebased or reworded."""

from collections.abc import Iterable

from ...model import identity
from ...store.columns import StoredRecord
from ...store.commits import hashes_of
from ...store.database import Database
from ...store.forgetting.quoting import text_and_versions
from ...store.identities import claim, has_key_with_prefix

_PREFIX = identity.digest("forgotten commit")[:4]


def traces_of(hashes: Iterable[str], time: float, text: str) -> list[bytes]:
    """Returns a key for each hash, and for the author's date with the subject and with the body."""
    parts = filter(None, text.split("\n\n", 1))
    digests = [*map(identity.digest, hashes), *(identity.digest(float(time), part) for part in parts)]
    return [_PREFIX + each[len(_PREFIX) :] for each in digests]


def has_traces(db: Database) -> bool:
    """Tells whether any commit may have been forgotten, which saves asking that of each."""
    return has_key_with_prefix(db, _PREFIX)


def leave_traces(db: Database, commit: StoredRecord) -> None:
    """Keeps the digests of a commit that is about to be forgotten. A stored one needs none."""
    hashes = hashes_of(db, commit.id)
    for text in text_and_versions(db, commit.id):
        for key in traces_of(hashes, commit.time, text):
            claim(db, key, commit.project, commit.id)
