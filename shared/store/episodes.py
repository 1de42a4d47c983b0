"""Episodes: the goals that agents have stated, and which episodes they have drawn lessons from."""

import time
from dataclasses import dataclass
from enum import Enum

from ..model.records import Record, State
from .database import Database, scalar
from .records import records_where
from .sessions import ACTIVE_SECONDS, LAST_ACTIVE

_IS_OVER = f"(s.ended_at IS NOT NULL OR {LAST_ACTIVE} < :now - {ACTIVE_SECONDS})"
_STATUSES = f"""SELECT r.id, r.time, r.session IS :session AS own, {_IS_OVER} AS session_over,
    g.record IS NOT NULL AND g.closed_at IS NULL AS open,
    CASE WHEN g.record IS NULL THEN {_IS_OVER} ELSE g.closed_at IS NOT NULL END AS finished,
    EXISTS (SELECT 1 FROM syntheses WHERE episode = r.id AND covers >= r.time) AS synthesised
    FROM records r JOIN sessions s ON s.id = r.session LEFT JOIN goals g ON g.record = r.id
    WHERE r.kind = 'episode' AND r.project = :project AND r.state = 'current' AND s.author IS :author"""


@dataclass(frozen=True, kw_only=True)
class EpisodeStatus:
    """How far an episode has come, as one session sees it."""

    id: str
    time: float
    own: bool  # whether it is that session's
    session_over: bool
    open: bool
    finished: bool
    synthesised: bool


class Which(Enum):
    """The selections of episodes that `episode_statuses` can make."""

    ALL = "1"
    OPEN_HERE = "open AND own"
    LEFT_OPEN = "open AND NOT own"
    ABANDONED = "open AND NOT own AND session_over"
    TO_SYNTHESISE = "finished AND NOT synthesised"


def episode_statuses(
    db: Database, project: int, session: int | None, author: str | None, which: Which, limit: int = -1
) -> list[EpisodeStatus]:
    """Returns the author's episodes in a project, newest first."""
    rows = db.execute(
        f"SELECT * FROM ({_STATUSES}) WHERE {which.value} ORDER BY time DESC LIMIT :limit",
        {"project": project, "session": session, "author": author, "now": time.time(), "limit": limit},
    )
    return [EpisodeStatus(**row) for row in rows]


def open_goal(db: Database, episode: str, when: float) -> None:
    db.execute("INSERT INTO goals VALUES (?, ?, NULL)", (episode, when))


def close_goal(db: Database, episode: str) -> None:
    db.execute("UPDATE goals SET closed_at = ? WHERE record = ?", (time.time(), episode))


def mark_synthesised(db: Database, episode: str) -> None:
    db.execute("INSERT OR REPLACE INTO syntheses SELECT id, time FROM records WHERE id = ?", (episode,))


def is_open(db: Database, record_id: str) -> bool:
    return bool(scalar(db, "SELECT count(*) FROM goals WHERE record = ? AND closed_at IS NULL", record_id))


def observations_in(db: Database, episode: str) -> list[Record]:
    """Returns the current observations that an episode covers, oldest first."""
    span = """SELECT session, coalesce(started_at, -9e99), coalesce(closed_at, 9e99) FROM records
        LEFT JOIN goals ON record = id WHERE id = ?"""
    within = """r.session = ? AND r.time BETWEEN ? AND ? AND +r.kind = 'observation' AND r.state = ?
        ORDER BY r.time, r.seq"""
    return list(records_where(db, within, *db.execute(span, (episode,)).fetchone(), State.CURRENT).values())
