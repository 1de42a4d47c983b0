"""Storing a statement that was picked out of a turn."""

from ..learning.judge import Statement
from ..model import identity
from ..model.events import ObservationType
from ..model.records import Origin, Record, State
from ..store.database import Database
from ..text.compress import files_named, title_of
from .lifecycle import IMPORTANCE, add_memory, claim_derived
from .scopes import scope_for


def add_statement(db: Database, project: int, turn: Record, statement: Statement, cause: str) -> str | None:
    """Stores it as current or as a candidate. Returns its id, or None if it was derived before.

    A candidate's importance is its score, by which the review picks the best.
    """
    verdict, record_id = statement.verdict, identity.record_id("statement", turn.id, statement.sentence)
    scope = scope_for(db, project, turn.author, verdict.kind, statement.text)
    if not claim_derived(db, record_id, scope, [turn]):
        return None
    add_memory(
        db,
        record_id,
        cause,
        [turn],
        project=scope,
        type=verdict.kind,
        origin=Origin.AGENT if turn.type == ObservationType.REPLY else Origin.STATED,
        state=State.CURRENT if verdict.remember else State.CANDIDATE,
        importance=IMPORTANCE if verdict.remember else verdict.score,
        speaker=turn.speaker,
        title=title_of(statement.text),
        text=statement.text,
        files=files_named(statement.text, None),
    )
    return record_id
