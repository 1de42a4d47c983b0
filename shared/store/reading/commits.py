"""Reading commits: those behind a file, those of a time, and those with given ids."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ...model.records import Record
from ..database import IN_LIST, Database, first_column
from ..records import records_by_seq

_RENAMES_FOLLOWED = 20


@dataclass(frozen=True, kw_only=True)
class Commit:
    """A stored commit. Its record has the subject, the message, the date and the first of its files."""

    record: Record
    seq: int
    hash: str
    reason: float  # from 0 to 1: how far its message says why
    session: int | None  # the one that made it
    reverted_by: str | None  # the id of the commit that took it back, which may have been forgotten since
    is_revert: bool
    changed: int  # how many files; 0 for a merge, and where a shallow clone ends


def commits_behind(
    db: Database, path: str, scopes: list[int], limit: int | None = None, reason_from: float = 0
) -> list[Commit]:
    """Returns the commits that changed a file, under its earlier paths too, newest first.

    The path is from the root of the checkout.
    """
    query = f"""SELECT f.record FROM commit_files f CROSS JOIN records r ON r.id = f.record
        WHERE path = ? AND r.project {IN_LIST} AND r.time <= ?"""
    ids = [
        record_id
        for name, until in paths_of(db, path, scopes).items()
        for record_id in first_column(db, query, name, json.dumps(scopes), until)
    ]
    return _commits_where(
        db, f"c.record {IN_LIST} AND reason >= ?", json.dumps(ids), reason_from, limit=limit
    )


def paths_of(db: Database, path: str, scopes: list[int]) -> dict[str, float]:
    """Returns each path that a file has had, the present one first, with the time until which it had it."""
    query = f"""SELECT earlier_path, r.time FROM commit_files f CROSS JOIN records r ON r.id = f.record
        WHERE path = ? AND earlier_path IS NOT NULL AND r.project {IN_LIST} AND r.time <= ?
        ORDER BY r.time DESC"""
    found, waiting = {path: math.inf}, [path]
    while waiting and len(found) <= _RENAMES_FOLLOWED:
        name = waiting.pop(0)
        for earlier, renamed_at in db.execute(query, (name, json.dumps(scopes), found[name])).fetchall():
            if earlier not in found:
                found[earlier] = renamed_at
                waiting.append(earlier)
    return found


def commits_between(
    db: Database, scopes: list[int], since: float, until: float, limit: int | None = None
) -> list[Commit]:
    """Returns the commits that were written from `since` and before `until`, newest first."""
    condition = f"r.kind = 'observation' AND r.project {IN_LIST} AND r.time >= ? AND r.time < ?"
    return _commits_where(db, condition, json.dumps(scopes), since, until, limit=limit)


def commits_by_id(db: Database, ids: Iterable[str]) -> dict[str, Commit]:
    """Returns the commit for each of these records that is one."""
    found = _commits_where(db, f"c.record {IN_LIST}", json.dumps(list(ids)))
    return {each.record.id: each for each in found}


def commit_with_hash(db: Database, name: str, scopes: list[int]) -> Commit | None:
    """Returns the commit that has this whole hash, on whichever branch."""
    condition = f"c.record IN (SELECT record FROM commit_hashes WHERE hash = ?) AND +r.project {IN_LIST}"
    return next(iter(_commits_where(db, condition, name, json.dumps(scopes))), None)


def _commits_where(
    db: Database, condition: str, *parameters: object, limit: int | None = None
) -> list[Commit]:
    # Git's dates are whole seconds. Within one, commits are stored in the order in which they were made.
    rows = db.execute(
        f"""SELECT seq, hash, reason, made_in AS session, reverted_by, is_revert, changed
        FROM commits c JOIN records r ON r.id = c.record
        WHERE {condition} AND r.state = 'current' ORDER BY r.time DESC, r.seq DESC LIMIT ?""",
        (*parameters, limit or -1),
    ).fetchall()
    records = records_by_seq(db, (row["seq"] for row in rows))
    flagged: list[dict[str, Any]] = [dict(row, is_revert=bool(row["is_revert"])) for row in rows]
    return [Commit(record=records[row["seq"]], **row) for row in flagged]
