"""Storing a statement that was picked out of a turn."""

import time

from ..learning.judge import Statement
from ..learning.limits import expiry_of
from ..model import identity
from ..model.events import ObservationType
from ..model.records import Origin, Record, State
from ..store.database import Database
from ..text.compress import files_named, title_of
from .lifecycle import IMPORTANCE, add_memory, archive_if_over, claim_derived
from .scopes import scope_for


def add_statement(db: Database, project: int, turn: Record, statement: Statement, cause: str) -> str | None:
    """Stores it as current or as a candidate. Returns its id, or None if it was derived before.

    A candidate's importance is its score, by which the review picks the best. One with a limit expires.
    """
    verdict, record_id = statement.verdict, identity.record_id("statement", turn.id, statement.sentence)
    scope = scope_for(db, project, turn.author, verdict.kind, statement.text)
    if not claim_derived(db, record_id, scope, [turn]):
        return None
    now = time.time()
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
        expires_at=expiry_of(statement.sentence, min(turn.time.timestamp(), now)),
    )
    archive_if_over(db, record_id, now)
    return record_id
