"""Episodes whose goal an agent states, and the standing of every episode."""

import sqlite3
import time

from ..learning.episodes import LISTED_FILES, edited_files
from ..model.errors import InvalidInput
from ..model.events import Outcome
from ..model.records import GOAL, Kind, Record, State
from ..protocol.episodes import CloseEpisodes, StartEpisode
from ..store.callers import ACTIVE_SECONDS, LAST_ACTIVE
from ..store.context import RequestContext
from ..store.database import Database, scalar
from ..store.projects import ensure_project
from ..store.records import get_record, insert_record, reword_record, rows_where, to_record
from ..text.compress import title_of
from ..text.excerpt import one_line

IMPORTANCE = 0.7
LINE_CHARS = 2_000

_IS_OVER = f"(s.ended_at IS NOT NULL OR {LAST_ACTIVE} < :now - {ACTIVE_SECONDS})"
_STANDINGS = f"""SELECT r.id, r.time, r.session IS :session AS own, {_IS_OVER} AS session_over,
    g.record IS NOT NULL AND g.closed_at IS NULL AS open,
    CASE WHEN g.record IS NULL THEN {_IS_OVER} ELSE g.closed_at IS NOT NULL END AS finished,
    EXISTS (SELECT 1 FROM syntheses WHERE episode = r.id AND covers >= r.time) AS synthesised
    FROM records r JOIN sessions s ON s.id = r.session LEFT JOIN goals g ON g.record = r.id
    WHERE r.kind = 'episode' AND r.project = :project AND r.state = 'current' AND s.author IS :author"""

# Conditions for `standings`.
ALL = "1"
OPEN_HERE = "open AND own"
LEFT_OPEN = "open AND NOT own"
ABANDONED = "open AND NOT own AND session_over"
TO_SYNTHESISE = "finished AND NOT synthesised"


def standings(
    db: Database, project: int, session: int | None, author: str | None, which: str, limit: int = -1
) -> list[sqlite3.Row]:
    """The author's own, newest first, as the session sees them."""
    return db.execute(
        f"SELECT * FROM ({_STANDINGS}) WHERE {which} ORDER BY time DESC LIMIT :limit",
        {"project": project, "session": session, "author": author, "now": time.time(), "limit": limit},
    ).fetchall()


def get_episode(db: Database, record_id: str) -> Record:
    if (record := get_record(db, record_id)).kind is not Kind.EPISODE:
        raise InvalidInput(f"{record_id} is no episode. The `episode` tool lists them.")
    return record


def is_open(db: Database, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM goals WHERE record = ? AND closed_at IS NULL", record_id))


def observations_in(db: Database, episode: str) -> list[Record]:
    """Oldest first."""
    span = db.execute(
        """SELECT session, coalesce(started_at, -9e99), coalesce(closed_at, 9e99) FROM records
        LEFT JOIN goals ON record = id WHERE id = ?""",
        (episode,),
    ).fetchone()
    rows = rows_where(
        db,
        """r.session = ? AND r.time BETWEEN ? AND ? AND +r.kind = 'observation' AND r.state = ?
        ORDER BY r.time, r.seq""",
        *(*span, State.CURRENT),
    )
    return [to_record(row) for row in rows]


def start(context: RequestContext, request: StartEpisode) -> Record:
    db, record_id = context.db, context.new_id
    now, goal = time.time(), one_line(request.goal, LINE_CHARS)
    insert_record(
        db,
        urgent=True,
        id=record_id,
        project=ensure_project(db, context.caller.place).id,
        session=context.ensure_session(),
        kind=Kind.EPISODE,
        type=GOAL,
        time=now,
        importance=IMPORTANCE,
        title=title_of(goal),
        text=f"Goal: {goal}",
    )
    db.execute("INSERT INTO goals VALUES (?, ?, NULL)", (record_id, now))
    return get_record(db, record_id)


def close(context: RequestContext, request: CloseEpisodes) -> list[str]:
    """Closes episodes, and returns their ids."""
    db = context.db
    project = ensure_project(db, context.caller.place).id
    session, author = context.ensure_session(), context.caller.author
    if request.episode:
        ids = [request.episode]
    elif request.abandoned:
        ids = [row["id"] for row in standings(db, project, session, author, ABANDONED)]
    elif not (ids := [row["id"] for row in standings(db, project, session, author, OPEN_HERE, 1)]):
        raise InvalidInput("This session has no open episode. Start one, or give the `id` of another's.")
    for record_id in ids:
        _close(db, get_episode(db, record_id), request.outcome, request.summary)
    return ids


def _close(db: Database, episode: Record, outcome: Outcome | None, summary: str) -> None:
    if not is_open(db, episode.id):
        raise InvalidInput(f"{episode.id} is not open. Only an episode that was started can be closed, once.")
    db.execute("UPDATE goals SET closed_at = ? WHERE record = ?", (time.time(), episode.id))
    observations = observations_in(db, episode.id)
    files = [file for file, _ in edited_files(observations).most_common(LISTED_FILES)]
    lines = {"Files": ", ".join(files), "Outcome": outcome, "Summary": one_line(summary, LINE_CHARS)}
    reword_record(
        db,
        episode.id,
        urgent=True,
        text="\n".join([episode.text, *(f"{label}: {line}" for label, line in lines.items() if line)]),
        files=files,
        outcome=outcome,
        # When its work stopped, which for one that was left open is long before it is closed.
        time=[episode, *observations][-1].time.timestamp(),
    )
