"""Tombstones, which say of a record that is gone that it was forgotten, and whether it was purged.

All of it is rows of `identities` whose `record` is the id that went, so it holds no text, an export
carries it, and deleting those rows takes a forget back.
"""

import json
import struct
from collections.abc import Iterable

from ..learning.wordings import Fingerprint, fingerprints_of
from ..model import identity
from .audit import history_of
from .database import IN_LIST, Database, first_column, scalar
from .identities import claim, sightings_of

_GONE, _PURGED, _ONLY_FORGOTTEN = "forgotten", "purged", "only forgotten"
_HALF = 8  # bytes of a key
# A fingerprint of a forgotten statement is kept in a key, after this prefix.
_FINGERPRINT_PREFIX, _FINGERPRINT = identity.digest("forgotten words")[:7], struct.Struct(">BQ")
_ONE_FORGET = 2.0  # seconds within which an audit entry and a closed session belong to the same forget
_WRITES = ("edited", "pinned", "unpinned", "confirmed", "archived", "triggers set", "made a guard")


def bury(db: Database, record_id: str, project: int) -> None:
    """Leaves a tombstone by id: an export knows a record by that, and not by the event that it came from."""
    claim(db, identity.digest(_GONE, record_id), project, record_id)


def is_buried(db: Database, *ids: str | None) -> bool:
    """Tells whether any of these records was forgotten or purged."""
    return any(_has(db, _GONE, each) for each in ids if each)


def is_purged(db: Database, record_id: str) -> bool:
    """Tells a purged record from one that was only forgotten. Where that cannot be known, it was purged."""
    if not is_buried(db, record_id):
        return False
    if _has(db, _PURGED, record_id):
        return True
    return not (_has(db, _ONLY_FORGOTTEN, record_id) or _audited_as_only_forgotten(db, record_id))


def is_only_forgotten(db: Database, record_id: str) -> bool:
    """Tells whether the record was forgotten but not purged, and so may be brought back."""
    return is_buried(db, record_id) and not is_purged(db, record_id)


def has_identities(db: Database) -> bool:
    """Tells whether the table that holds the tombstones has any row at all."""
    return bool(scalar(db, "SELECT EXISTS (SELECT 1 FROM identities)"))


def mark_forgotten(db: Database, record_id: str, project: int, went_with: Iterable[str]) -> None:
    """Buries a record that was not purged. A later purge of anything in `went_with` is its purge too."""
    bury(db, record_id, project)
    claim(db, identity.digest(_ONLY_FORGOTTEN, record_id), project, record_id)
    for each in went_with:
        claim(db, _followers_prefix(each) + identity.digest(record_id)[:_HALF], project, record_id)


def mark_purged(db: Database, record_id: str, project: int) -> None:
    """Buries a purged record, and marks as purged whatever was forgotten with it before."""
    bury(db, record_id, project)
    if claim(db, identity.digest(_PURGED, record_id), project, record_id):
        mark_followers_purged(db, record_id)


def mark_followers_purged(db: Database, leader: str) -> None:
    """Marks as purged all that was forgotten with a record or a session, and with those in turn."""
    waiting = [leader]
    while waiting:
        prefix = _followers_prefix(waiting.pop())
        rows = db.execute(
            "SELECT record, project FROM identities WHERE key BETWEEN ? AND ?",
            (prefix, prefix + b"\xff" * _HALF),
        )
        for record_id, project in rows.fetchall():
            if claim(db, identity.digest(_PURGED, record_id), project, record_id):
                waiting.append(record_id)


def mark_all_purged(db: Database, projects: list[int]) -> None:
    """Marks as purged all that was ever forgotten in these projects."""
    query = f"SELECT key, record, project FROM identities WHERE project {IN_LIST}"
    for key, record_id, project in db.execute(query, (json.dumps(projects),)).fetchall():
        if key == identity.digest(_GONE, record_id):
            claim(db, identity.digest(_PURGED, record_id), project, record_id)


def unbury(db: Database, record_id: str) -> None:
    """Takes back the marks of a forget that was no purge, for a record that returns from a backup."""
    keys = [(identity.digest(mark, record_id),) for mark in (_GONE, _ONLY_FORGOTTEN)]
    db.executemany("DELETE FROM identities WHERE key = ?", keys)


def buried_in(db: Database, record_id: str) -> int | None:
    """Returns the scope that a forgotten record was in, or None if it was never forgotten."""
    return next((each.project for each in sightings_of(db, identity.digest(_GONE, record_id))), None)


def projects_with_tombstone(db: Database, record_id: str) -> list[int]:
    """Lists the projects that hold a record's tombstone. A restore may have given it a second one."""
    query = "SELECT DISTINCT p.project FROM identities i JOIN scopes p ON p.id = i.project WHERE key = ?"
    return first_column(db, query, identity.digest(_GONE, record_id))


def session_leader(db: Database, session: int) -> str:
    """Names a session for `went_with`, in a way that holds in any store."""
    agent, name = db.execute("SELECT agent, name FROM sessions WHERE id = ?", (session,)).fetchone()
    return json.dumps([agent, name])


def keep_fingerprints(db: Database, record_id: str, scope: int, wordings: Iterable[str]) -> None:
    """Keeps what is needed to recognise the wordings of a memory that is being forgotten."""
    found = {each for wording in wordings for each in fingerprints_of(wording)}
    db.executemany(
        "INSERT OR REPLACE INTO identities VALUES (?, ?, ?)",
        [(_FINGERPRINT_PREFIX + _FINGERPRINT.pack(*each), scope, record_id) for each in found],
    )


def kept_fingerprints(db: Database) -> list[tuple[Fingerprint, int, str]]:
    """Returns each fingerprint with the scope and the id of its memory."""
    rows = db.execute(
        "SELECT key, project, record FROM identities WHERE key BETWEEN ? AND ?",
        (_FINGERPRINT_PREFIX, _FINGERPRINT_PREFIX + b"\xff" * _FINGERPRINT.size),
    )
    start = len(_FINGERPRINT_PREFIX)
    return [(Fingerprint(*_FINGERPRINT.unpack(key[start:])), scope, record) for key, scope, record in rows]


def _has(db: Database, mark: str, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM identities WHERE key = ?", identity.digest(mark, record_id)))


def _followers_prefix(leader: str) -> bytes:
    return identity.digest("went with", leader)[:_HALF]


def _audited_as_only_forgotten(db: Database, record_id: str) -> bool:
    """Reads a tombstone of store format 2, which has no mark, by the audit trail that memories have.

    That format did not audit the purge of what was already forgotten, so any sign of one counts.
    """
    history = history_of(db, record_id)
    if not history or history[-1].action != "forgotten":
        return False
    forgotten_at, source = history[-1].time, history[-1].other
    closed_since = scalar(
        db,
        """SELECT count(*) FROM sessions WHERE forgotten_at > ?
        AND project = (SELECT project FROM scopes WHERE id = ?)""",
        forgotten_at + _ONE_FORGET,
        buried_in(db, record_id),
    )
    # Each write leaves a row. Beside the audited ones there are its making, its tombstone and its forget.
    explained = sum(each.action in _WRITES for each in history) + (2 if source else 3)
    written = scalar(db, "SELECT count(*) FROM identities WHERE record = ?", record_id)
    return not (closed_since or written > explained or (source and _may_be_purged_since(db, source)))


def _may_be_purged_since(db: Database, source: str) -> bool:
    """Looks for a second write to a forgotten source. Writes are claimed in the general scope."""
    writes = scalar(db, "SELECT count(*) FROM identities WHERE record = ? AND project = 0", source)
    return writes > 1 or _has(db, _PURGED, source)
