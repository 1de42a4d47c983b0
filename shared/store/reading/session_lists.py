"""Reading sessions and their events. Each query goes through an index, however large the store."""

import json
from collections.abc import Iterator, Mapping, Sequence

from ...model.memory_types import FIX
from ...model.records import Kind, State
from ...protocol.pages import BrowseSessions, SessionSummary
from ...protocol.projects import ProjectSession
from ...protocol.story import Headline
from ..database import IN_LIST, Database, first_column, scalar
from . import select
from .tracked import TrackedRecord, tracked_where

_EVENTS = "records INDEXED BY records_by_session WHERE session = ? AND kind = 'observation'"
_HAS_RECORDS = "EXISTS (SELECT 1 FROM records WHERE session = s.id)"


def active_sessions(
    db: Database,
    project: int,
    wanted: BrowseSessions,
    with_failures: Sequence[int] = (),
    with_word: Mapping[str, Sequence[int]] = {},
) -> Iterator[int]:
    """Yields the project's sessions that have events and pass the filters, the last active first.

    Those with failures, or with a word in a prompt, are found more quickly without SQL, so the caller
    gives them.
    """
    words = wanted.words.split()
    named = "SELECT id FROM sessions WHERE name BETWEEN ? AND ? || char(0x10FFFF)"
    holds = f" AND +id IN (SELECT value FROM json_each(?) UNION ALL {named})" * len(words)
    query = f"""SELECT id FROM sessions s INDEXED BY sessions_by_activity
        WHERE project = ? AND active_at > max(?, coalesce(forgotten_at, 0)) AND ? IN ('', agent)
        AND (NOT ? OR id {IN_LIST}){holds} AND {_HAS_RECORDS}
        AND coalesce((SELECT min(time) FROM records WHERE session = s.id) < ?, 1)
        ORDER BY active_at DESC"""
    failing = (wanted.has_failures, json.dumps(with_failures))
    holding = (each for word in words for each in (json.dumps(with_word[word]), word, word))
    values = (project, wanted.since or 0, wanted.agent, *failing, *holding, wanted.until)
    return (session for (session,) in db.execute(query, values))


def sessions_prompted_after(db: Database, project: int, seq: int) -> list[int]:
    query = """SELECT DISTINCT session FROM records INDEXED BY records_by_project
        WHERE project = ? AND seq > ? AND type = 'prompt' AND session IS NOT NULL"""
    return first_column(db, query, project, seq)


def prompts_of(db: Database, session: int) -> dict[int, str]:
    """Returns the text of each of a session's prompts, by its `seq`."""
    return dict(db.execute(f"SELECT seq, text FROM {_EVENTS} AND type = 'prompt'", (session,)).fetchall())


def latest_sessions(db: Database, project: int, limit: int) -> list[ProjectSession]:
    query = f"""SELECT name AS id, agent, root AS folder, active_at,
        (SELECT title FROM records WHERE session = s.id AND type = 'prompt' ORDER BY time LIMIT 1) AS title
        FROM sessions s WHERE project = ? AND {_HAS_RECORDS} ORDER BY active_at DESC LIMIT ?"""
    return select(db, ProjectSession, query, project, limit)


def summary_of(db: Database, session: int) -> SessionSummary:
    about = db.execute(
        "SELECT name, agent, author, active_at, ended_at FROM sessions WHERE id = ?", (session,)
    )
    rows = db.execute(
        """SELECT kind, outcome,
        CASE WHEN kind = 'episode' OR type = 'prompt' THEN title END AS title,
        CASE WHEN outcome = 'failure' THEN EXISTS (
            SELECT 1 FROM sources CROSS JOIN records f ON f.id = record WHERE source = r.id AND f.type = ?
        ) END AS fixed
        FROM records r INDEXED BY records_by_session WHERE session = ? AND state != ?
        ORDER BY kind != 'episode', time""",
        (FIX, session, State.SUPERSEDED),
    ).fetchall()
    observed = [row for row in rows if row["kind"] == Kind.OBSERVATION]
    return SessionSummary(
        **about.fetchone(),
        title=next((row["title"] for row in rows if row["title"]), None),
        events=len(observed),
        failures=sum(row["outcome"] == "failure" for row in observed),
        fixed=sum(bool(row["fixed"]) for row in observed),
    )


def latest_events(db: Database, session: int, limit: int, skipped: int) -> list[TrackedRecord]:
    """Returns a session's observations, newest first."""
    condition = f"""r.seq IN (SELECT seq FROM {_EVENTS} ORDER BY time DESC, seq DESC LIMIT ? OFFSET ?)
        ORDER BY r.time DESC, r.seq DESC"""
    return tracked_where(db, condition, session, limit, skipped)


def events_before(db: Database, turn: TrackedRecord, limit: int) -> list[TrackedRecord]:
    """Returns the observations that came just before this one, oldest first."""
    condition = f"""r.seq IN (SELECT seq FROM {_EVENTS} AND (time, seq) < (?, ?) AND state = 'current'
        ORDER BY time DESC, seq DESC LIMIT ?) ORDER BY r.time, r.seq"""
    return tracked_where(db, condition, turn.session_id, turn.seconds, turn.seq, limit)


def latest_failures(db: Database, session: int, limit: int) -> list[Headline]:
    query = f"SELECT id, type, title FROM {_EVENTS} AND outcome = 'failure' ORDER BY time DESC LIMIT ?"
    return select(db, Headline, query, session, limit)[::-1]


def count_events_after(db: Database, session: int, moment: float) -> int:
    return scalar(db, f"SELECT count(*) FROM {_EVENTS} AND time > ?", session, moment)


def time_of_event_after(db: Database, session: int, moment: float) -> float | None:
    found: float | None = first_column(db, f"SELECT min(time) FROM {_EVENTS} AND time > ?", session, moment)[
        0
    ]
    return found


def headlines_of(db: Database, scopes: list[int], ids: list[str]) -> list[Headline]:
    return _headlines(db, scopes, f"id {IN_LIST}", json.dumps(ids))


def learned_from(db: Database, scopes: list[int], source: str) -> list[Headline]:
    """Returns the memories that cite a record, except one that was merged into another of them."""
    cites = "IN (SELECT record FROM sources WHERE source = ?)"
    condition = f"+kind = 'memory' AND id {cites} AND NOT coalesce(replaced_by, '') {cites}"
    return _headlines(db, scopes, condition, source, source)


def _headlines(db: Database, scopes: list[int], condition: str, *parameters: str) -> list[Headline]:
    """Selects records, but not someone else's personal ones."""
    query = f"""SELECT id, type, title FROM records WHERE {condition}
        AND (+project {IN_LIST} OR (SELECT owner IS NULL FROM projects p WHERE p.id = project))"""
    return select(db, Headline, query, *parameters, json.dumps(scopes))
