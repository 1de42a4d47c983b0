"""Naming what a purge leaves behind, in the store and outside it."""

from ....config.home import Home
from ...learning.wordings import fingerprints_of, may_repeat, passages
from ...model.memory_types import STATEMENT_TYPES
from ...store.backups.automatic import unreachable_backups
from ...store.database import Database, file_of
from ...store.forgetting import finding
from ...store.projects import Project
from ...store.records import get_record
from .cascade import Cascade


def left_outside(db: Database, sessions: list[int]) -> list[str]:
    """Names the copies outside the store. It must be called before the sessions are closed."""
    backups = unreachable_backups(Home(file.parent)) if (file := file_of(db)) else []
    left = [f"{each}, which is no store that this version can change" for each in backups]
    left += [f"the agent's transcript {path}" for path in finding.transcript_paths(db, sessions)]
    left.append("any transcripts, files and repositories that it was captured or imported from")
    if finding.has_other_machines(db):
        left.append("events still spooled on the team's other machines")
    left.append("your own backups and exports, and any file that `afterword share` wrote")
    return [*left, "whatever an agent or an endpoint was already sent"]


def left_of_sessions(cascade: Cascade, sessions: list[int]) -> list[str]:
    """Names what the store still holds after the purge of whole sessions."""
    saved = cascade.visible(finding.memories_in_sessions(cascade.db, sessions))
    return [
        *(f"the memory {each.id}, which was saved during the session" for each in saved),
        "the session's id and folder, and digests of its events, which keep an import from bringing it back",
    ]


def left_of_memories(cascade: Cascade) -> list[str]:
    """Names what the store still holds of the memories that the purge of one record took."""
    left = []
    for memory in cascade.memories:
        if cascade.is_anothers(memory):
            continue
        sources = [each.id for each in cascade.visible(cascade.quoted_by[memory.id])]
        left += [
            f"the {'rest of the ' if each in cascade.cut else ''}record {each} that it was learned from, "
            "until that is purged too"
            for each in sources
        ]
        if memory.type in STATEMENT_TYPES:
            for holder in cascade.visible(_holding(cascade.db, memory.text)):
                project = get_record(cascade.db, holder.id).project
                left.append(f"the {holder.kind} {holder.id} in {project}, which has the same words")
    if any(memory.type in STATEMENT_TYPES for memory in cascade.memories):
        left.append("whatever says it in other words, and a hash of its words, which keeps it forgotten")
    return list(dict.fromkeys(left))


def _holding(db: Database, statement: str) -> list[str]:
    """Finds the records, in any project, that still have a statement's words."""
    words = fingerprints_of(statement)
    rows = finding.all_texts(db)
    return [each for each, text in rows if may_repeat(text, statement) and any(passages(text, words))]


def left_of_project(db: Database, project: Project) -> list[str]:
    """Names what the store still holds after the purge of a project."""
    remains = finding.remains_of(db, project.id)
    left = [f"personal memories that other authors saved in it: {remains.records}"] if remains.records else []
    left += [f"your document {path}" for path in remains.documents]
    pauses = "the times of its pauses, " if remains.has_pauses else ""
    return [
        *left,
        f"the project's names, its sessions' ids, times and authors, {pauses}"
        "and digests of its events, which keep an import from bringing it back",
    ]
