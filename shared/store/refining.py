"""The turns and episodes that wait for the user's own model."""

import time

from ..model.records import MODELS_SUMMARY, Record
from .database import Database, first_column
from .projects import GENERAL_ID
from .records import records_where
from .sessions import ACTIVE_SECONDS

DECLINED = "declined"  # an action in the audit trail

_UNCONFIRMED = """m.kind = 'memory' AND m.origin = 'stated' AND NOT (m.pinned OR m.guard)
    AND (m.state = 'candidate' OR (m.state = 'current' AND NOT m.lasting))"""
_NOMINATED = f"""SELECT DISTINCT t.id FROM {{}} LEFT JOIN sessions s ON s.id = t.session
    WHERE l.founding AND {_UNCONFIRMED} AND t.type = 'prompt' AND t.state = 'current'
    AND +t.project = :project AND coalesce(t.author, s.author) IS :author
    AND NOT EXISTS (SELECT 1 FROM audit WHERE record = t.id AND action = '{DECLINED}')"""
_UNSUMMARISED = f"""SELECT r.id FROM records r JOIN sessions s ON s.id = r.session AND s.episode = r.id
    WHERE r.kind = 'episode' AND r.project = :project AND s.author IS :author
    AND r.state = 'current' AND NOT r.lasting AND NOT instr(r.text, char(10) || :label || ': ')
    AND s.unlearned = 0 AND (s.ended_at IS NOT NULL OR s.active_at < :now - {ACTIVE_SECONDS})"""


def nominated_turns(db: Database, project: int, author: str | None) -> list[str]:
    """Returns the author's prompts that an unconfirmed statement rests on, but not those declined."""
    joined = "records m CROSS JOIN sources l ON l.record = m.id CROSS JOIN records t ON t.id = l.source"
    query = f"""{_NOMINATED.format(joined)}
        AND m.project IN (SELECT id FROM scopes WHERE project IN (:project, {GENERAL_ID}))
        ORDER BY t.time, t.seq"""
    return [each for (each,) in db.execute(query, {"project": project, "author": author})]


def is_nominated(db: Database, turn: str, project: int, author: str | None) -> bool:
    joined = "records t CROSS JOIN sources l ON l.source = t.id CROSS JOIN records m ON m.id = l.record"
    query = f"{_NOMINATED.format(joined)} AND t.id = :turn"
    return bool(db.execute(query, {"project": project, "author": author, "turn": turn}).fetchone())


def unconfirmed_from(db: Database, turn: str) -> list[Record]:
    """Returns the statements that were picked out of a turn, and that nobody has confirmed."""
    picked = f"""r.id IN (SELECT m.id FROM sources l CROSS JOIN records m ON m.id = l.record
        WHERE l.source = ? AND l.founding AND {_UNCONFIRMED})"""
    return list(records_where(db, picked, turn).values())


def unsummarised_episodes(
    db: Database, project: int, author: str | None, only: str | None = None
) -> list[str]:
    """Returns the episodes of the author's finished sessions that have no model's summary, and no edit."""
    values = {"project": project, "author": author, "label": MODELS_SUMMARY, "now": time.time(), "only": only}
    query = f"{_UNSUMMARISED} AND r.id = :only" if only else f"{_UNSUMMARISED} ORDER BY r.time"
    return [each for (each,) in db.execute(query, values)]


def talk_in(db: Database, session: int | None) -> dict[int, Record]:
    """Returns a session's current prompts and replies by `seq`, in the order that they happened."""
    talk = "r.session = ? AND r.type IN ('prompt', 'reply') AND r.state = 'current' ORDER BY r.time, r.seq"
    return records_where(db, talk, session)


def reply_before(db: Database, turn: str) -> dict[int, Record]:
    """Returns by `seq` what the agent last said before a turn, unless the person has spoken since."""
    latest = """r.type = 'reply' AND r.state = 'current' AND r.seq = (SELECT e.seq FROM records t
        JOIN records e ON e.session = t.session AND (e.time, e.seq) < (t.time, t.seq)
        WHERE t.id = ? AND e.type IN ('prompt', 'reply') ORDER BY e.time DESC, e.seq DESC LIMIT 1)"""
    return records_where(db, latest, turn)


def last_observed_at(db: Database, session: int | None) -> float:
    query = "SELECT max(time) FROM records WHERE session = ? AND +kind = 'observation'"
    return float(db.execute(query, (session,)).fetchone()[0])


def unlearned_sessions_of(db: Database, project: int, author: str | None) -> list[int]:
    query = "SELECT id FROM sessions WHERE unlearned > 0 AND project = ? AND author IS ?"
    return first_column(db, query, project, author)


def projects_with_sessions(db: Database, author: str | None) -> dict[int, str]:
    """Returns the name of each project in which the author has a session, by its id."""
    query = """SELECT id, name FROM projects WHERE id IN (SELECT project FROM sessions WHERE author IS ?)
        ORDER BY name"""
    return dict(map(tuple, db.execute(query, (author,))))
