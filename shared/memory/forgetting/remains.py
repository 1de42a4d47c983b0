"""Naming what a purge leaves behind, in the store and outside it."""

import json

from ...learning.wordings import fingerprints_of, may_repeat, passages
from ...model.records import STATEMENT_TYPES
from ...store.database import Database, scalar
from ...store.projects import Project
from .cascade import Cascade

_IN_LIST = "IN (SELECT value FROM json_each(?))"


def files_and_machines(db: Database, sessions: list[int]) -> list[str]:
    """Names the copies outside the store. It must be asked before the sessions are closed."""
    paths = db.execute(f"SELECT path FROM transcripts WHERE session {_IN_LIST}", (json.dumps(sessions),))
    is_team = scalar(db, "SELECT EXISTS (SELECT 1 FROM sessions WHERE machine IS NOT NULL)")
    return [
        *(f"the agent's transcript {path}" for (path,) in paths),
        "any transcripts and files that it was captured or imported from",
        *(["events still spooled on the team's other machines"] if is_team else []),
        "your own backups and exports, and whatever an agent or an endpoint was already sent",
    ]


def left_in_the_store(cascade: Cascade, sessions: list[int], project: Project | None) -> list[str]:
    """Names what the store still holds after the purge of a record, of whole sessions or of a project."""
    if project:
        return _left_of_project(cascade.db, project)
    if not sessions:
        return _left_of_memories(cascade)
    query = f"SELECT id FROM records WHERE kind = 'memory' AND session {_IN_LIST}"
    saved = cascade.rows([each for (each,) in cascade.db.execute(query, (json.dumps(sessions),))])
    return [
        *(f"the memory {row['id']}, which was saved during the session" for row in saved),
        "the session's id and folder, and digests of its events, which keep an import from bringing it back",
    ]


def _left_of_memories(cascade: Cascade) -> list[str]:
    left = []
    for memory in cascade.memories:
        if cascade.is_anothers(memory):
            continue
        sources = [row["id"] for row in cascade.rows(cascade.sources_of[memory["id"]])]
        left += [
            f"the {'rest of the ' if each in cascade.cut else ''}record {each} that it was learned from, "
            "until that is purged too"
            for each in sources
        ]
        if memory["type"] in STATEMENT_TYPES:
            holders = cascade.rows(_holding(cascade.db, memory["text"]))
            left += [f"the {row['kind']} {row['id']} {_place(cascade.db, row['project'])}" for row in holders]
    if any(memory["type"] in STATEMENT_TYPES for memory in cascade.memories):
        left.append("whatever says it in other words, and a digest by which its own words are recognised")
    return list(dict.fromkeys(left))


def _holding(db: Database, statement: str) -> list[str]:
    """Finds the records, in any project, that still have a statement's words."""
    words = fingerprints_of(statement)
    rows = db.execute("SELECT id, text FROM records")
    return [each for each, text in rows if may_repeat(text, statement) and any(passages(text, words))]


def _place(db: Database, scope: int) -> str:
    [name] = db.execute("SELECT name FROM scopes WHERE id = ?", (scope,)).fetchone()
    return f"in {name}, which has the same words"


def _left_of_project(db: Database, project: Project) -> list[str]:
    others = scalar(
        db,
        "SELECT count(*) FROM records WHERE project IN (SELECT id FROM scopes WHERE project = ?)",
        project.id,
    )
    documents = db.execute("SELECT path FROM documents WHERE project = ?", (project.id,))
    has_pauses = scalar(db, "SELECT count(*) FROM pauses WHERE project = ?", project.id)
    return [
        *([f"personal memories that other authors saved in it: {others}"] if others else []),
        *(f"your document {path}" for (path,) in documents),
        "the project's names, its sessions' ids, times and authors, "
        + ("the times of its pauses, " if has_pauses else "")
        + "and digests of its events, which keep an import from bringing it back",
    ]
