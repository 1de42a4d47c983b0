"""Making the rows that were salvaged agree with each other again."""

import json

from ..database import IN_LIST, Database
from ..projects import GENERAL_ID
from ..queues import queue_for_embedding
from ..tombstones import buried_in, bury, mark_purged
from .layouts import layouts_of

_OF_VECTORS = {"pieces", "embeddings", "embed_queue"}
_OF_DOCUMENTS = {"records", "documents", "sections"}
_OF_COMMITS = {"records", "commits", "commit_files", "commit_hashes"}
# What stands in for a lost row, so that the records that point to it stay.
_STAND_INS = {
    "projects": "INSERT INTO projects (id, name) VALUES (:id, 'salvaged-' || :id)",
    "sessions": """INSERT INTO sessions (id, project, agent, name)
        SELECT session, (SELECT project FROM scopes WHERE id = r.project), 'unknown', 'salvaged-' || session
        FROM records r WHERE session = :id ORDER BY kind = 'memory' LIMIT 1""",
}


def mend(db: Database, hurt: set[str], lost: list[str], cut: list[str]) -> list[str]:
    """Mends a store whose `hurt` tables lost rows. Returns the `cut` records of which too little is left."""
    useless = db.execute(
        f"""DELETE FROM records WHERE id {IN_LIST} AND NOT
        (text != '' AND json_valid(files) AND json_valid(metadata) AND json_valid(triggers)) RETURNING id""",
        (json.dumps(cut),),
    )
    dropped = [record for (record,) in useless.fetchall()]
    db.execute(f"UPDATE records SET author = nullif(author, '') WHERE id {IN_LIST}", (json.dumps(cut),))
    _add_stand_ins(db)
    db.execute("UPDATE commits SET made_in = NULL WHERE made_in NOT IN (SELECT id FROM sessions)")
    if hurt & _OF_COMMITS or cut:
        _have_commits_read_again(db)
    _delete_dangling(db)
    _let_return(db, lost + dropped)
    if hurt & _OF_VECTORS:
        db.execute("DELETE FROM pieces")
        queue_for_embedding(db, None, urgent=False)
    if hurt & _OF_DOCUMENTS or cut:  # the files are read again
        db.execute("DELETE FROM records WHERE kind = 'document' AND id NOT IN (SELECT record FROM sections)")
        db.execute("UPDATE documents SET stamp = '[]'")
        _delete_dangling(db)
    if hurt & {"records", "activity"}:
        db.execute("DELETE FROM activity")
        db.execute(
            """INSERT INTO activity (project, hour, count)
            SELECT project, CAST(time / 3600 AS INTEGER), count(*)
            FROM records WHERE kind = 'observation' AND type != 'commit' GROUP BY 1, 2"""
        )
    if "identities" in hurt:
        _bury_the_audited(db)
    db.execute(  # for a session that only its index knew
        """UPDATE sessions SET episode = (SELECT id FROM records
        WHERE session = sessions.id AND kind = 'episode' AND type = 'session') WHERE episode IS NULL"""
    )
    return dropped


def _add_stand_ins(db: Database) -> None:
    for table, column in (("projects", "project"), ("sessions", "session")):
        query = f"SELECT DISTINCT {column} FROM records WHERE {column} NOT IN (SELECT id FROM {table})"
        missing = [{"id": each} for (each,) in db.execute(query) if each is not None]
        db.executemany(_STAND_INS[table], missing)
    # These are read by project, although no foreign key says so.
    query = "SELECT DISTINCT project FROM identities WHERE project NOT IN (SELECT id FROM projects)"
    db.executemany(_STAND_INS["projects"], [{"id": each} for (each,) in db.execute(query)])


def _have_commits_read_again(db: Database) -> None:
    """Keeps each commit's record, and leaves it to the next reading of its repository to fill in the rest."""
    db.execute("DELETE FROM histories")
    db.execute(
        """INSERT OR IGNORE INTO commits (record, hash, reason, changed, is_revert)
        SELECT id, ref, 0, 0, 0 FROM records WHERE type = 'commit' AND ref NOTNULL"""
    )
    db.execute("INSERT OR IGNORE INTO commit_hashes SELECT hash, record, 0, NULL FROM commits")


def _delete_dangling(db: Database) -> None:
    """Deletes each row that refers to a lost one, as the schema's foreign keys define that."""
    statements = [
        f"DELETE FROM {layout.name} WHERE {column} NOTNULL AND {column} NOT IN (SELECT {key} FROM {parent})"
        for layout in layouts_of(db)
        for column, parent, key in layout.references
    ]
    while sum(db.execute(statement).rowcount for statement in statements):
        pass


def _let_return(db: Database, lost: list[str]) -> None:
    """Deletes the lost records' digests, which would pass for tombstones and keep an import from them."""
    listed = json.dumps(lost)
    db.execute(f"DELETE FROM identities WHERE record {IN_LIST}", (listed,))
    db.execute(f"UPDATE sessions SET episode = NULL, unlearned = 1 WHERE episode {IN_LIST}", (listed,))


def _bury_the_audited(db: Database) -> None:
    """Makes lost tombstones anew from the audit trail, which also says which memories were forgotten."""
    rows = db.execute(
        """SELECT record, action, max(id) FROM audit WHERE record NOT IN (SELECT id FROM records)
        GROUP BY record HAVING action IN ('forgotten', 'purged')"""
    )
    for record, action, _ in rows.fetchall():
        if buried_in(db, record) is None:
            bury(db, record, GENERAL_ID)
        if action == "purged":
            mark_purged(db, record, buried_in(db, record) or GENERAL_ID)
