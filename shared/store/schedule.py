"""When consolidation is due. It is all in SQLite, so a run missed while stopped is made up."""

import json
import time
from dataclasses import dataclass
from typing import Any

from .database import Database, first_column, get_meta, set_meta
from .imports import IS_IMPORTING

RESCRUB_KEY = "rescrub_due"  # in `meta`: when a rescrub began, until it is over
SCHEDULED = "scheduled"  # the delivery of the run that the timer asks for
REGRADED_KEY = "regraded"  # in `meta`, once what an older judge picked up has been graded again
FIXES_DERIVED_KEY = "fixes_derived"  # in `meta`, while no fix of an earlier release is left to derive again
_LAST_RUN = "consolidated_at"
# A session may stay open all day beside others, or be killed. Older ones were imported, and wait for a run.
QUIET_SECONDS, LIVE_SECONDS = 120, 480
_ENDED = f"""SELECT id, coalesce(ended_at, active_at + {QUIET_SECONDS}) AS ended_at FROM sessions s
    WHERE unlearned > 0 AND (s.ended_at IS NOT NULL OR (agent != 'conversation'
    AND strftime('%s', 'now') - active_at BETWEEN {QUIET_SECONDS} AND {LIVE_SECONDS}))
    AND NOT EXISTS (SELECT 1 FROM transcripts WHERE session = s.id AND due > 0)"""
# The timer's run waits for an import's older sessions, or it would meet a change of mind before the rule.
_DUE_RUNS = f"(SELECT * FROM runs WHERE NOT (delivery = '{SCHEDULED}' AND {IS_IMPORTING}))"


@dataclass(frozen=True, kw_only=True)
class RequestedRun:
    delivery: str
    options: str  # JSON
    reply_key: str | None


def request_run(db: Database, delivery: str, options: dict[str, Any], reply_key: str | None) -> None:
    db.execute(
        "INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?)",
        (delivery, time.time(), json.dumps(options), reply_key),
    )


def request_if_overdue(db: Database, interval: float) -> None:
    if not 0 <= time.time() - float(get_meta(db, _LAST_RUN) or 0) < interval:
        request_run(db, SCHEDULED, {}, None)
        set_meta(db, _LAST_RUN, str(time.time()))


def next_run(db: Database) -> RequestedRun | None:
    query = f"SELECT delivery, options, reply_key FROM {_DUE_RUNS} ORDER BY queued_at LIMIT 1"
    row = db.execute(query).fetchone()
    return RequestedRun(**row) if row else None


def finish_run(db: Database, delivery: str) -> None:
    db.execute("DELETE FROM runs WHERE delivery = ?", (delivery,))


def ended_sessions(db: Database) -> list[int]:
    """Returns the sessions to learn from: they ended or went quiet, and their transcripts are read."""
    return first_column(db, f"SELECT id FROM ({_ENDED})")


def backlog(db: Database) -> tuple[int, float | None]:
    """Returns how many things wait for the consolidate pool, and since when."""
    waiting = db.execute(
        f"""SELECT count(*), min(since) FROM (SELECT queued_at AS since FROM {_DUE_RUNS}
        UNION ALL SELECT ended_at FROM ({_ENDED}) UNION ALL SELECT stated_at FROM records WHERE unweighed
        UNION ALL SELECT strftime('%s', 'now') + 0 FROM undivided
        UNION ALL SELECT CAST(value AS REAL) FROM meta WHERE key = '{RESCRUB_KEY}'
        UNION ALL SELECT strftime('%s', 'now') + 0
        WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = '{REGRADED_KEY}')
        AND EXISTS (SELECT 1 FROM records WHERE kind = 'memory' AND origin = 'stated')
        UNION ALL SELECT strftime('%s', 'now') + 0
        WHERE NOT EXISTS (SELECT 1 FROM meta WHERE key = '{FIXES_DERIVED_KEY}' AND value != '')
        AND EXISTS (SELECT 1 FROM records WHERE kind = 'memory' AND origin = 'observed'))"""
    ).fetchone()
    return waiting[0], waiting[1]


def unlearned_sessions(db: Database, project: int | None) -> list[int]:
    """Returns the changed sessions, oldest first, so that a later statement meets the earlier one."""
    query = """SELECT id FROM sessions s WHERE unlearned > 0 AND coalesce(project = ?, 1)
        ORDER BY (SELECT min(time) FROM records WHERE session = s.id)"""
    return first_column(db, query, project)
