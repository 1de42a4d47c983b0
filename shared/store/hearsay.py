"""What a person has said before: their prompts, and the statements that were kept of them."""

import json
from dataclasses import dataclass

from ..learning.judge.claims import EARLIER_TURNS
from ..model.injections import Channel
from ..model.records import Origin
from .columns import StoredRecord
from .database import Database, first_column, scalar
from .records import stored_where

GRADED, SCORED = "graded", "scored"  # actions in the audit trail, for a current memory and for a candidate
_OLD_JUDGE = "stated by the user, and judged %"  # the cause with which the first release made a memory
_BY_THE_PERSON = "r.speaker IS :speaker AND coalesce(r.author, s.author) IS :author"


@dataclass(frozen=True, kw_only=True)
class KeptStatement:
    id: str
    text: str
    sessions: list[int]  # those in which it was said


def learned_prompts(
    db: Database, project: int, author: str | None, speaker: str | None, limit: int
) -> list[tuple[int, str]]:
    """Returns the session and the text of a person's latest prompts that have been learned from."""
    query = f"""SELECT r.session, r.text FROM records r INDEXED BY records_by_kind
        JOIN sessions s ON s.id = r.session WHERE r.kind = 'observation' AND r.project = :project
        AND r.type = 'prompt' AND r.state = 'current' AND r.seq <= s.learned_to AND {_BY_THE_PERSON}
        ORDER BY r.time DESC, r.seq DESC LIMIT :limit"""
    rows = db.execute(query, {"project": project, "author": author, "speaker": speaker, "limit": limit})
    return [(session, text) for session, text in rows]


def kept_statements(
    db: Database, scopes: list[int], author: str | None, speaker: str | None
) -> list[KeptStatement]:
    """Returns a person's current memories and candidates."""
    query = f"""SELECT r.id, r.text, (SELECT json_group_array(DISTINCT told.session) FROM sources
        JOIN records told ON told.id = source WHERE record = r.id AND told.type = 'prompt') AS sessions
        FROM records r LEFT JOIN sessions s ON s.id = r.session
        WHERE r.kind = 'memory' AND r.project IN (SELECT value FROM json_each(:scopes))
        AND r.state IN ('current', 'candidate') AND r.origin IN (:stated, :saved) AND {_BY_THE_PERSON}"""
    values = {"scopes": json.dumps(scopes), "stated": Origin.STATED, "saved": Origin.SAVED}
    rows = db.execute(query, values | {"author": author, "speaker": speaker})
    return [KeptStatement(id=name, text=text, sessions=json.loads(told)) for name, text, told in rows]


def ungraded_memories(db: Database) -> list[StoredRecord]:
    """Returns the memories and candidates that the first release's judge picked up, if not graded yet."""
    condition = """r.kind = 'memory' AND r.state IN ('current', 'candidate') AND r.origin = ?
        AND EXISTS (SELECT 1 FROM audit WHERE record = r.id AND action = 'created' AND cause LIKE ?)
        AND NOT EXISTS (SELECT 1 FROM audit WHERE record = r.id AND action IN (?, ?))
        ORDER BY r.project, r.time"""
    return stored_where(db, condition, Origin.STATED, _OLD_JUDGE, GRADED, SCORED)


def turns_before(db: Database, session: int | None, moment: float) -> list[tuple[str, str]]:
    """Returns the type and the text of a session's last prompts and replies before then, oldest first."""
    query = """SELECT type, text FROM records INDEXED BY records_by_session
        WHERE session = ? AND time < ? AND type IN ('prompt', 'reply') ORDER BY time DESC, seq DESC LIMIT ?"""
    return [(type_, text) for type_, text in db.execute(query, (session, moment, EARLIER_TURNS))][::-1]


def last_prompt(db: Database, session: int | None, before: float) -> str | None:
    query = """SELECT id FROM records INDEXED BY records_by_session
        WHERE session = ? AND time <= ? AND type = 'prompt' ORDER BY time DESC, seq DESC LIMIT 1"""
    return next(iter(first_column(db, query, session, before)), None)


def prompt_nearest(db: Database, session: int | None, moment: float) -> str | None:
    query = """SELECT id FROM records INDEXED BY records_by_session
        WHERE session = ? AND type = 'prompt' ORDER BY abs(time - ?) LIMIT 1"""
    return next(iter(first_column(db, query, session, moment)), None)


def unattributed_notes(db: Database, session: int, since: float) -> list[StoredRecord]:
    """Returns the current memories with no source that the agent has saved in a session since then."""
    condition = """r.session = ? AND r.time >= ? AND r.kind = 'memory' AND r.state = 'current'
        AND r.origin = ? AND NOT EXISTS (SELECT 1 FROM sources WHERE record = r.id) ORDER BY r.time"""
    return stored_where(db, condition, session, since, Origin.AGENT)


def prompts_and_requests(
    db: Database, project: int, author: str | None, before: float, window: int
) -> tuple[int, set[str]]:
    """Counts an author's latest prompts in a project, and names the requests to the agent since the first."""
    query = """SELECT count(*), min(time) FROM (SELECT r.time FROM records r INDEXED BY records_by_kind
        JOIN sessions s ON s.id = r.session WHERE r.kind = 'observation' AND r.project = ?
        AND r.type = 'prompt' AND r.time < ? AND s.author IS ? ORDER BY r.time DESC LIMIT ?)"""
    count, since = db.execute(query, (project, before, author, window)).fetchone()
    query = """SELECT i.id FROM sessions s JOIN injections i ON i.session = s.id
        WHERE s.project = ? AND s.active_at >= ? AND s.author IS ? AND i.time >= ? AND i.channel = ?"""
    rows = db.execute(query, (project, since, author, since, Channel.ASK))
    return count, {name for (name,) in rows}


def has_answered(db: Database, agent: str | None, action: str) -> bool:
    """Tells whether an agent has ever saved a memory for which the audit trail has that action."""
    query = """SELECT EXISTS (SELECT 1 FROM records r INDEXED BY records_by_kind
        JOIN sessions s ON s.id = r.session WHERE r.kind = 'memory' AND s.agent = ?
        AND EXISTS (SELECT 1 FROM audit WHERE record = r.id AND action = ?))"""
    return bool(scalar(db, query, agent, action))
