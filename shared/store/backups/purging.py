"""Taking records out of an automatic backup. It keeps its format, so this uses what every format has."""

import json
from collections.abc import Callable

from .. import migrations
from ..database import IN_LIST, Database, first_column
from ..forgetting.erasing import embed_again
from ..forgetting.quoting import delete_versions, text_and_versions
from ..projects import erase_identity
from ..rescrub import FORMAT_WITH_BRANCHES

_FORMAT_WITH_CHECKOUTS = 3
_WORDING = "text, title, command, left_out, files, metadata, chars"


def record_ids(db: Database) -> list[str]:
    return first_column(db, "SELECT id FROM records")


def texts_of(db: Database, record: str) -> list[str]:
    """Returns each text of a record that could quote another. One that is gone has none."""
    row = db.execute("SELECT title, left_out, metadata FROM records WHERE id = ?", (record,)).fetchone()
    return [*row, *text_and_versions(db, record)] if row else []


def copy_wording(store: Database, backup: Database, record: str) -> None:
    """Gives the backup's record the store's wording and no earlier version, if both have that record."""
    query = f"SELECT {_WORDING} FROM records WHERE id = ?"
    ours, theirs = (db.execute(query, (record,)).fetchone() for db in (store, backup))
    if ours and theirs:
        delete_versions(backup, record)
        if tuple(ours) != tuple(theirs):
            backup.execute(f"UPDATE records SET ({_WORDING}) = (?,?,?,?,?,?,?) WHERE id = ?", (*ours, record))
            embed_again(backup, record)


def clear_evidence(backup: Database, must_go: Callable[[str], bool]) -> None:
    """Empties the evidence of each rating for which `must_go` holds."""
    for rating, evidence in backup.execute("SELECT id, evidence FROM ratings").fetchall():
        if must_go(evidence):
            backup.execute("UPDATE ratings SET evidence = '' WHERE id = ?", (rating,))


def project_rows(backup: Database) -> dict[int, str]:
    """Returns the present and former names of projects, by id. Only a personal scope's name has a tab."""
    return dict(backup.execute("SELECT id, name FROM projects WHERE NOT instr(name, char(9))").fetchall())


def with_scopes_within(backup: Database, projects: list[int]) -> list[int]:
    query = f"SELECT id FROM projects WHERE id {IN_LIST} OR within {IN_LIST}"
    return first_column(backup, query, json.dumps(projects), json.dumps(projects))


def erase_identity_in_any_format(backup: Database, project: int) -> None:
    if migrations.version_of(backup) >= _FORMAT_WITH_CHECKOUTS:
        erase_identity(backup, project)
    else:
        backup.execute("DELETE FROM project_keys WHERE project = ?", (project,))
        backup.execute("UPDATE sessions SET root = NULL WHERE project = ?", (project,))


def sessions_with_name(backup: Database, agent: str, name: str) -> list[int]:
    return first_column(backup, "SELECT id FROM sessions WHERE agent = ? AND name = ?", agent, name)


def clear_sessions(backup: Database, sessions: list[int]) -> None:
    """Deletes all but the records that the backup holds of these sessions."""
    for table in ("habits", "transcripts", "ratings"):
        backup.execute(f"DELETE FROM {table} WHERE session {IN_LIST}", (json.dumps(sessions),))
    if migrations.version_of(backup) >= FORMAT_WITH_BRANCHES:
        backup.execute(f"UPDATE sessions SET branch = NULL WHERE id {IN_LIST}", (json.dumps(sessions),))


def followers_of(backup: Database, record: str) -> list[str]:
    """Returns the records that quote this one, and those that restate it."""
    query = """SELECT record FROM sources WHERE source = :id AND founding
        UNION SELECT id FROM records WHERE replaced_by = :id
        AND id NOT IN (SELECT other FROM audit WHERE record = :id AND action = 'replaced')"""
    return [each for (each,) in backup.execute(query, {"id": record})]


def delete_from_backup(backup: Database, record: str) -> None:
    """Deletes a record, and makes those current that it had replaced. A restore makes new indexes."""
    backup.execute(
        "UPDATE records SET state = 'current', replaced_by = NULL WHERE replaced_by = ?", (record,)
    )
    backup.execute("DELETE FROM sources WHERE source = ?", (record,))
    backup.execute("DELETE FROM records WHERE id = ?", (record,))


def delete_receipts(backup: Database) -> None:
    backup.execute("DELETE FROM index_queue WHERE reply IS NOT NULL")
