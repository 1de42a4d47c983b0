"""Taking what was purged out of the automatic backups, and leaving the rest of them.

A backup keeps its format, so the SQL that runs on one uses what every format has.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

from ....config.home import Home
from ...model.location import named
from ...store import migrations
from ...store.backups.automatic import Rewritten, rewrite_backups, unreachable_backups
from ...store.database import (
    Database,
    file_of,
    first_column,
    get_meta,
    reporting_progress,
    scalar,
    set_meta,
    transaction,
)
from ...store.projects import erase_identity, find_project
from ...store.queues import queue_for_embedding
from ...store.tombstones import is_purged, mark_purged
from .quotations import CUT

PURGES_KEY = "purges"  # in `meta`, only until the index worker erases the bytes
_TELLING_CHARS = 12  # a shorter text may well occur inside another by chance
_FORMAT_WITH_CHECKOUTS = 3
_LISTED = "IN (SELECT value FROM json_each(?))"


@dataclass
class _Purge:
    """What a purge named. A backup may hold more of it than the store did, and under other ids."""

    record: str | None = None
    texts: list[str] = field(default_factory=list)
    sessions: list[list[str]] = field(default_factory=list)  # the agent and the name of each
    project: str | None = None


def note_purge(db: Database, what: dict[str, Any], sessions: list[int]) -> list[str]:
    """Notes a purge before its records are deleted. Returns the backups that it will not reach."""
    if record := what.get("id"):
        purge = _Purge(record, _wordings(db, record))
    elif what.get("session"):
        rows = db.execute(f"SELECT agent, name FROM sessions WHERE id {_LISTED}", (json.dumps(sessions),))
        purge = _Purge(sessions=[list(row) for row in rows])
    elif project := find_project(db, named(what["project"])):
        purge = _Purge(project=project.name)
    else:
        return []
    set_meta(db, PURGES_KEY, json.dumps([*_noted(db), asdict(purge)]))
    others = unreachable_backups(Home(file.parent)) if (file := file_of(db)) else []
    return [f"{each}, which is no store that this version can change" for each in others]


def purge_backups(home: Home, store: Database, progress: Callable[[], None]) -> Rewritten:
    """Applies the noted purges to every automatic backup, and then drops the notes."""
    noted = _noted(store)

    def erase(backup: Database) -> None:
        with reporting_progress(backup, progress):
            _erase(store, [_Purge(**each) for each in noted], backup)

    done = rewrite_backups(home, erase)
    with transaction(store):
        later = _noted(store)[len(noted) :]
        store.execute("DELETE FROM meta WHERE key = ?", (PURGES_KEY,))
        if later:
            set_meta(store, PURGES_KEY, json.dumps(later))
    return done


def _noted(db: Database) -> list[dict[str, Any]]:
    return list(json.loads(get_meta(db, PURGES_KEY) or "[]"))


def _erase(store: Database, purges: list[_Purge], backup: Database) -> None:
    _take_cuts(store, backup)
    going = {record for record in first_column(backup, "SELECT id FROM records") if _is_gone(store, record)}
    going = {record for record in going if is_purged(store, record)}
    for purge in purges:
        if purge.record:
            going.update(_copies(store, backup, purge.texts + _wordings(backup, purge.record)))
        else:
            going.update(record for record in _whole(store, backup, purge) if _is_gone(store, record))
    while going:
        going = {follower for record in going for follower in _delete(store, backup, record)}
    # Any of these may hold the same text, or a vector of it.
    backup.execute("DELETE FROM set_aside")
    backup.execute("DELETE FROM index_queue WHERE reply IS NOT NULL")
    backup.execute("DELETE FROM embeddings WHERE id NOT IN (SELECT embedding FROM pieces)")
    backup.execute("DELETE FROM meta WHERE key = ?", (PURGES_KEY,))


def _take_cuts(store: Database, backup: Database) -> None:
    """Gives the store's wording to the records that lost a quotation or a source to a purge there."""
    changed = store.execute("SELECT DISTINCT record, other FROM audit WHERE action IN (?, 'spared')", (CUT,))
    query = "SELECT text, title, command, left_out, files, metadata, chars, id FROM records WHERE id = ?"
    for record, cause in changed.fetchall():
        ours, theirs = (db.execute(query, (record,)).fetchone() for db in (store, backup))
        if not (ours and theirs and is_purged(store, cause)):
            continue
        backup.execute("DELETE FROM versions WHERE record = ?", (record,))
        if tuple(ours) != tuple(theirs):
            backup.execute(
                """UPDATE records SET (text, title, command, left_out, files, metadata, chars) =
                (?, ?, ?, ?, ?, ?, ?) WHERE id = ?""",
                tuple(ours),
            )
            seq = scalar(backup, "SELECT seq FROM records WHERE id = ?", record)
            backup.execute("DELETE FROM pieces WHERE seq = ?", (seq,))
            queue_for_embedding(backup, seq, urgent=False)


def _copies(store: Database, backup: Database, texts: list[str]) -> Iterator[str]:
    """Finds the records that hold one of the texts, unless the store's own record of that id does too."""
    wanted = {_plain(text) for text in texts} - {""}

    def holds(*parts: str) -> bool:
        return any(
            text in part if len(text) >= _TELLING_CHARS else text == part
            for part in map(_plain, parts)
            for text in wanted
        )

    def is_copy(db: Database, record: str) -> bool:
        row = db.execute("SELECT title, left_out, metadata FROM records WHERE id = ?", (record,)).fetchone()
        return bool(row) and holds(*row, *_wordings(db, record))

    for rating, evidence in backup.execute("SELECT id, evidence FROM ratings").fetchall():
        if holds(evidence):
            backup.execute("UPDATE ratings SET evidence = '' WHERE id = ?", (rating,))
    for record in first_column(backup, "SELECT id FROM records"):
        if is_copy(backup, record) and not is_copy(store, record):
            yield record


def _whole(store: Database, backup: Database, purge: _Purge) -> list[str]:
    """Finds the records of a purged project or session, and deletes what else the backup knows of it."""
    projects = _same_project(store, backup, purge.project) if purge.project else []
    sessions = first_column(backup, f"SELECT id FROM sessions WHERE project {_LISTED}", json.dumps(projects))
    for session in purge.sessions:
        sessions += first_column(backup, "SELECT id FROM sessions WHERE agent = ? AND name = ?", *session)
    for project in projects:
        if migrations.version_of(backup) >= _FORMAT_WITH_CHECKOUTS:
            erase_identity(backup, project)
        else:
            backup.execute("DELETE FROM project_keys WHERE project = ?", (project,))
            backup.execute("UPDATE sessions SET root = NULL WHERE project = ?", (project,))
    for table in ("habits", "transcripts", "ratings"):
        backup.execute(f"DELETE FROM {table} WHERE session {_LISTED}", (json.dumps(sessions),))
    query = f"SELECT id FROM records WHERE project {_LISTED} OR (session {_LISTED} AND kind != 'memory')"
    return first_column(backup, query, json.dumps(projects), json.dumps(sessions))


def _same_project(store: Database, backup: Database, name: str) -> list[int]:
    """Finds the project and its personal scopes. It may have had another name when the backup was made."""
    purged = find_project(store, named(name))
    rows = [dict(row) for row in backup.execute("SELECT * FROM projects")]
    same = set()
    for row in rows:  # only a personal scope has a tab in its name
        if "\t" not in row["name"] and (
            row["name"] == name or (purged and find_project(store, named(row["name"])) == purged)
        ):
            same.add(row["id"])
    return [row["id"] for row in rows if row["id"] in same or row.get("within") in same]


def _delete(store: Database, backup: Database, record: str) -> list[str]:
    """Deletes one record, and returns those that quote or restate it."""
    if not (row := backup.execute("SELECT * FROM records WHERE id = ?", (record,)).fetchone()):
        return []
    reversed_by_it = "id IN (SELECT other FROM audit WHERE record = :id AND action = 'replaced')"
    following = backup.execute(
        f"""SELECT record FROM sources WHERE source = :id AND founding
        UNION SELECT id FROM records WHERE replaced_by = :id AND NOT {reversed_by_it}""",
        {"id": record},
    )
    followers = [each for (each,) in following if _is_gone(store, each)]
    backup.execute(
        "UPDATE records SET state = 'current', replaced_by = NULL WHERE replaced_by = ?", (record,)
    )
    backup.execute("DELETE FROM sources WHERE source = ?", (record,))
    backup.execute("DELETE FROM records WHERE id = ?", (record,))
    if _is_gone(store, record):
        mark_purged(backup, record, row["project"])
    if row["kind"] == "observation":  # its session's episode and habits are made anew after a restore
        session = row["session"]
        followers += filter(None, first_column(backup, "SELECT episode FROM sessions WHERE id = ?", session))
        backup.execute("DELETE FROM habits WHERE session = ?", (session,))
        backup.execute("UPDATE sessions SET episode = NULL, unlearned = 1 WHERE id = ?", (session,))
    return followers


def _wordings(db: Database, record: str) -> list[str]:
    query = "SELECT text FROM records WHERE id = ? UNION SELECT text FROM versions WHERE record = ?"
    return first_column(db, query, record, record)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".!")


def _is_gone(store: Database, record: str) -> bool:
    return not scalar(store, "SELECT count(*) FROM records WHERE id = ?", record)
